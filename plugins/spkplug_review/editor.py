"""Make the edits that the pages ask for. The shared index page, and new clips' analyses, follow later."""

import logging
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from spkplug import Result, SpkplugError, UsageError
from spkplug_edits import store
from spkplug_edits.history import Step, edits_of
from spkplug_edits.people import analyze_enrolled
from spkplug_edits.records import Name
from spkplug_outputs.manifest import Manifests
from spkplug_review.archive import Archive
from spkplug_review.people import people
from spkplug_review.requests import EditRequest

log = logging.getLogger("spkplug")

_INDEX_DELAY = 1.0  # Seconds. Edits in quick succession then share one rewriting of a large index.


@attrs.define
class Editor:
    """Callers hold `lock` from checking a page's revision until they have drawn it again.

    `index_steps` are the edits made on the index, each with the key of the result that undoes it.
    """

    archive: Archive
    index_steps: list[tuple[str, Step]] = attrs.Factory(list)
    lock: threading.Lock = attrs.Factory(threading.Lock)
    _stale_indexes: dict[Path, Path] = attrs.Factory(dict)  # A changed result for each output folder.
    _named: list[Result] = attrs.Factory(list)  # Those whose new clips are still to be analysed.
    _catching_up: threading.Lock = attrs.Factory(threading.Lock)
    _timer: threading.Timer | None = None

    def edit_recording(
        self, key: str, request: EditRequest, also: Mapping[Path, str] | None = None
    ) -> store.Change:
        archive, path = self.archive, self.archive.paths[key]
        if request.action == "undo":
            undone = [step.id for step in edits_of(archive.result(key))[-1:]]
            change = store.undo(path, index=False, registry=archive.registry)
            self.index_steps = [each for each in self.index_steps if each[1].id not in undone]
            archive.forget_library()
        else:
            record = request.record(archive.result(key))
            change = store.edit(
                path,
                record,
                voices=archive.voices,
                everywhere=request.action == "rename",
                also=also,
                index=False,
                registry=archive.registry,
            )
            if isinstance(record, Name):
                archive.forget_library()
                self._named.append(change.result)
        self._schedule_indexes(change.written)
        return change

    def edit_index(self, request: EditRequest) -> store.Change:
        """Name a person in every recording in which they appear, or undo that."""
        if request.action == "undo":
            return self.edit_recording(self._undoable(), request)
        if request.action not in ("name", "rename"):
            raise UsageError("On the index, the action must be name, rename or undo.")
        key = request.text("recording")
        change = self.edit_recording(key, request, self._appearances(key, request.text("speaker")))
        self.index_steps.append((key, edits_of(change.result)[-1]))
        return change

    def catch_up(self) -> None:
        """Do what the edits did not wait for."""
        with self._catching_up:
            while self._stale_indexes:
                try:
                    notices = store.write_index(self._stale_indexes.popitem()[1], self.archive.registry)
                except SpkplugError as error:
                    notices = [str(error)]
                for notice in notices:
                    log.warning(notice)
            while self._named:
                result = self._named.pop()
                with suppress(SpkplugError):  # The next naming reports it.
                    if self.archive.voices:
                        analyze_enrolled(result, self.archive.voices, self.archive.registry)

    def _appearances(self, key: str, id: str) -> dict[Path, str]:
        for person in people(self.archive.recordings()):
            places = [(recording.url, talker.speaker.id) for recording, talker in person.appearances]
            if (key, id) in places:
                return {self.archive.paths[other]: speaker for other, speaker in places}
        raise UsageError("That speaker is no longer in the archive.")

    def _undoable(self) -> str:
        if not self.index_steps or self.index_steps[-1][0] not in self.archive.paths:
            raise UsageError("There is nothing to undo here. Each recording's page undoes its own edits.")
        key, step = self.index_steps[-1]
        if [each.id for each in edits_of(self.archive.result(key))[-1:]] != [step.id]:
            raise UsageError(f"{self.archive.paths[key]} was edited since. Undo that on its page first.")
        return key

    def _schedule_indexes(self, written: Sequence[Path]) -> None:
        manifests = Manifests()
        self._stale_indexes.update({manifests.root_of(path): path for path in written})
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(_INDEX_DELAY, self.catch_up)
        self._timer.daemon = True
        self._timer.start()
