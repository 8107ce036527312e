"""The stage of a run that gives a fresh result the edits that are stored with the old one."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

import attrs

from spkplug import Format, InputError, OutputError, Registry, Result, default_registry, name_key
from spkplug.files import atomic_write, reading, writing
from spkplug_align.speaker_times import talk_time
from spkplug_edits.applying import replay
from spkplug_edits.describing import counted
from spkplug_edits.draft import Draft
from spkplug_edits.history import KEY, Step, edits_of, unedited, without_history
from spkplug_edits.records import Name, Voice
from spkplug_edits.retiming import Retiming
from spkplug_edits.search import results_under
from spkplug_edits.store import locked
from spkplug_edits.stored import as_stored, is_result, load, speakers_in
from spkplug_media.store import content_hash
from spkplug_outputs.manifest import MANIFEST
from spkplug_outputs.outputs import Outputs
from spkplug_voices.fingerprints import content_of, keeps_wording, wording_of

SET_ASIDE = ".spkplug-edits"


@attrs.frozen(slots=False)
class StoredEdits:
    """One for each run. `elsewhere` has the results and folders where an input's edits may also be.

    Edits are either in a result or set aside under `root`, never both, or undone ones would come back.
    """

    elsewhere: Sequence[Path] = ()
    registry: Registry = attrs.field(factory=default_registry, repr=False)
    root: Path | None = None
    _taken: set[Path] = attrs.field(factory=set, init=False)  # Results whose edits are now in another.

    @classmethod
    def of(cls, outputs: Outputs) -> "StoredEdits":
        """A joined file may lie in a home folder, so only the results and output folders beside it count."""
        places = [outputs.path] if outputs.path and not outputs.is_file else []
        if outputs.path and outputs.joined is not None:
            folder = outputs.path.parent
            places = outputs.manifests.files_in(folder) + [
                each.parent for each in folder.glob(f"*/{MANIFEST}")
            ]
        return cls(places, outputs.registry, None if outputs.is_file else outputs.path)

    def borrowed(self, fresh: Result, path: Path) -> tuple[Result, list[str]]:
        """For a file that stores no edits. `path` is where the recording's own JSON would be, and stays."""
        if (stored := _edited_result(path)) and same_recording(stored, fresh):
            return _replayed(fresh, stored, [f"took its edits from {path}."])
        if (stored or not _holds_unedited(path, fresh)) and (source := self._moved_from(fresh, path)):
            return _replayed(fresh, source[1], [f"took its edits from {source[0]}."])
        return fresh, []

    @contextmanager
    def applied(self, fresh: Result, path: Path) -> Iterator[tuple[Result, list[str]]]:
        """The result to write to `path`, and notices. Write it inside, where no edit can come between."""
        fresh, notices, source = without_history(fresh), [], None
        with locked(path) if is_result(path) else nullcontext():
            stored = _edited_result(path)
            self._drop_copy_of(path)
            if stored and not same_recording(stored, fresh):
                notices, stored = self.set_aside(path), None
            if not stored and not _holds_unedited(path, fresh) and (moved := self._moved_from(fresh, path)):
                source, stored = moved
                notices.append(f"took its edits from {source}.")
            try:
                yield _replayed(fresh, stored, notices) if stored else (fresh, notices)
            finally:  # A run may fail, or write no JSON.
                self._drop_copy_of(path)
            if source and (written := _edited_result(path)) and same_recording(written, fresh):
                self._taken.add(source)
                if source.parent.name == SET_ASIDE:
                    _discard(source)

    def set_aside(self, path: Path) -> list[str]:
        """Keep the edits of a result that gives way to other audio. Returns notices."""
        if path in self._taken or not (stored := _edited_result(path)):
            return []
        with atomic_write(aside := self._aside(stored, path)) as file:
            file.write(
                str(self.registry.create(Format, "json").write(stored, aside)).encode(errors="replace")
            )
        return [
            f"the edits in {path} are of another recording or audio track, so they are not applied. "
            f"They are kept in {aside}, and come back with that recording."
        ]

    def _aside(self, result: Result, path: Path) -> Path:
        """The place is in the name, since copies of one recording have edits of their own."""
        root = self.root or path.parent
        place = hashlib.sha256(os.fsencode(path.relative_to(root).as_posix())).hexdigest()[:8]
        return root / SET_ASIDE / f"{_identity(result)}.{place}.json"

    def _drop_copy_of(self, path: Path) -> None:
        """The result at `path` has the last word on its edits."""
        if is_result(path) and ((self.root or path.parent) / SET_ASIDE).is_dir():
            with suppress(InputError):
                held = speakers_in(path)
                _discard(self._aside(held if held.media else load(path), path))

    def _moved_from(self, fresh: Result, path: Path) -> tuple[Path, Result] | None:
        own = self._aside(fresh, path)
        folders = dict.fromkeys([own.parent, path.parent / SET_ASIDE])
        others = (each for folder in folders for each in sorted(folder.glob(f"{_identity(fresh)}.*json")))
        for aside in (own, *others):
            if (stored := _edited_result(aside)) and (aside == own or not _is_a_copy(fresh, stored)):
                return aside, stored
        found = self._elsewhere.get(_identity(fresh), ()) if self._elsewhere else ()
        # Copies have the same bytes, so only their names can say which one was renamed to what.
        return max(
            (each for each in found if not _is_a_copy(fresh, each[1])),
            key=lambda each: (each[0] not in self._taken, _likeness(each[0], path)),
            default=None,
        )

    @cached_property
    def _elsewhere(self) -> dict[str, list[tuple[Path, Result]]]:
        """The edited results by recording, newest first."""
        found = defaultdict(list)
        paths = results_under(each for each in self.elsewhere if each.exists())
        for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
            with suppress(OutputError):  # That is reported if the run comes to replace it.
                if stored := _edited_result(path):
                    found[_identity(stored)].append((path, stored))
        return found


def with_stored_edits(fresh: Result, stored_json: Path) -> Result:
    """`StoredEdits` for one result, without its notices."""
    with StoredEdits().applied(fresh, stored_json) as (result, _):
        return result


def same_recording(stored: Result, fresh: Result) -> bool:
    """By the audio and its track where both have any, and otherwise by the words."""
    if stored.media and fresh.media:
        return _identity(stored) == _identity(fresh)
    original = unedited(stored)
    talk = talk_time(original)
    wording = wording_of(original, max(talk, key=talk.__getitem__, default=""), "")
    return _identity(original) == _identity(fresh) or keeps_wording(fresh, wording)


def _replayed(fresh: Result, stored: Result, notices: list[str]) -> tuple[Result, list[str]]:
    fresh = attrs.evolve(as_stored(fresh), media=fresh.media)
    retiming = Retiming.between(unedited(stored), fresh)
    result, unplaced = replay(fresh, map(retiming.applied, edits_of(stored)))
    if unplaced:
        notices.append(
            f"{counted(len(unplaced), 'edit')} no longer fit its lines, and will stay on record without "
            f"effect: {' '.join(step.summary for step in unplaced)}"
        )
    return replay(result, _newer_corrections(fresh, stored, result))[0], notices


def _identity(result: Result) -> str:
    track = f"-{result.media.track}" if result.media else ""
    return content_of(result if result.media else unedited(result)).replace(":", "-") + track


def _likeness(one: Path, other: Path) -> float:
    return SequenceMatcher(None, str(one), str(other)).ratio()


def _discard(aside: Path) -> None:
    with writing(aside):
        aside.unlink(missing_ok=True)


def _edited_result(path: Path) -> Result | None:
    """Most results have no edits, and are not parsed."""
    try:
        with reading(path):
            if not is_result(path) or f'"{KEY}":'.encode() not in path.read_bytes():
                return None
        return stored if edits_of(stored := load(path)) and unedited(stored) else None
    except InputError as error:
        raise OutputError(
            f"{error} It may hold edits, so it is not replaced: mend it or delete it."
        ) from error


def _holds_unedited(path: Path, fresh: Result) -> bool:
    """Whether `path` is this recording's own result, which then has the last word on its edits."""
    with suppress(InputError):
        return is_result(path) and same_recording(speakers_in(path) if fresh.media else load(path), fresh)
    return False


def _is_a_copy(fresh: Result, stored: Result) -> bool:
    """Whether the stored result's media is still there, as another file. A copy gets a result of its own."""
    if (
        not stored.media
        or not fresh.media
        or Path(stored.media.path).resolve() == Path(fresh.media.path).resolve()
    ):
        return False
    with suppress(InputError):
        return content_hash(Path(stored.media.path)) == stored.media.hash
    return False


def _newer_corrections(fresh: Result, stored: Result, result: Result) -> list[Step]:
    """A name from `enroll` or `corrections.csv` that came after the edits overrules theirs."""
    records = [step.edit for step in edits_of(stored) if isinstance(step.edit, Name)]
    corrected = [s for s in fresh.speakers if s.source == "correction" and not (s.name and s.confidence < 1)]
    if not (records and corrected):
        return []
    before, now, steps = Draft(unedited(stored)), Draft(result), []
    backwards = Retiming.between(fresh, before.source)
    for speaker in corrected:
        voice = Voice.of(fresh, speaker.id)
        drafts = (before, before.speaker(backwards.applied(voice))), (now, now.speaker(voice))
        names = [draft.speakers[id].name for draft, id in drafts if id] + [each.name for each in records]
        if name_key(speaker.name or "") not in (name_key(name or "") for name in names) and (
            id := now.speaker(voice)
        ):
            summary = f"Followed the voice library, which now says {speaker.name or 'no name'}."
            steps.append(Step(Name(Voice.of(result, id), speaker.name or ""), summary))
    return steps
