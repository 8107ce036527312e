"""The results that the app shows. The files are the truth: anything remembered is checked against them."""

import hashlib
import logging
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import attrs

from spkplug import Candidate, InputError, Registry, Result, Speaker, UsageError
from spkplug.files import reading
from spkplug_align.audio_clock import LAG
from spkplug_edits.search import results_under
from spkplug_edits.stored import brief, load, rows_of, speakers_in, with_rows
from spkplug_media.folders import as_text
from spkplug_media.store import remembered
from spkplug_review.people import Recording
from spkplug_review.talk import Line, Talker
from spkplug_voices.library import Library

log = logging.getLogger("spkplug")

_LAYOUT = 1  # Raise it when the fields of `Recording`, `Talker` or `Speaker` change.
_QUICK_TO_READ = 200_000  # Bytes. A larger result's line in the index is kept in the cache.
# The start of a timed segment's row, as spkplug writes it. Any other row goes to the JSON format's reader.
_TURN = re.compile(
    rb'\{"start": (\d{1,6}\.\d+), "end": (\d{1,6}\.\d+), "speaker": "[^"\\]*", "speaker_id": "([^"\\]+)"'
)
_LAGS = f'"{LAG}": '.encode()


@attrs.define
class Archive:
    """One result, or all in a folder. Requests name a result by its key, never by a path."""

    source: Path
    voices: Path | None
    registry: Registry
    paths: dict[str, Path] = attrs.Factory(dict)
    _overviews: dict[str, tuple[str, Recording]] = attrs.Factory(dict)
    _library_names: list[str] | None = None

    @classmethod
    def open(cls, source: Path, voices: Path | None, registry: Registry) -> "Archive":
        if voices and voices.exists() and not voices.is_dir():
            raise UsageError(f"--voices {voices}: not a folder. Give the folder that holds the voice clips.")
        archive = cls(source, voices, registry)
        archive.scan()
        if not archive.paths:
            raise InputError(
                f"{source}: holds no JSON result. Add `--format json` to your `spkplug run`, and repeat it."
            )
        if not archive.is_folder:
            archive.result(*archive.paths)
        return archive

    @property
    def is_folder(self) -> bool:
        return self.source.is_dir()

    @property
    def has_index(self) -> bool:
        """A lone result needs none, and its own page opens instead."""
        return len(self.paths) != 1

    def scan(self) -> None:
        self.paths = {self.key_of(path): path for path in sorted(results_under(self.source))}
        self._library_names = None

    def key_of(self, path: Path) -> str:
        return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]

    def result(self, key: str) -> Result:
        return load(self.paths[key])

    def revision(self, keys: Iterable[str]) -> str:
        """It changes whenever anybody writes one of these results."""
        stamps = []
        for path in (self.paths[key] for key in keys):
            status = path.stat() if path.is_file() else None
            stamps.append(status and (status.st_size, status.st_mtime_ns, status.st_ino))
        return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]

    def recording(
        self, key: str, result: Result, order: Iterable[str] = (), lines: Sequence[Line] = ()
    ) -> Recording:
        path = self.paths[key]
        place = path.relative_to(self.source) if self.is_folder else Path(path.name)
        audio = f"{key}.wav" if result.media else None
        return Recording.of(result, as_text(place.with_suffix("").as_posix()), key, audio, order, lines)

    def recordings(self) -> list[Recording]:
        """For the index. A result that cannot be read is reported, and left out."""
        found = []
        for key in self.paths:
            try:
                found.append(self.overview(key))
            except InputError as error:
                log.warning(error)
        return found

    def library_names(self) -> list[str]:
        if self._library_names is None:
            self._library_names = (
                [*Library.scan(self.voices, self.registry).names.values()] if self.voices else []
            )
        return self._library_names

    def known_names(self) -> set[str]:
        """The library's, and those in the results that the index has read."""
        talkers = (talker for _, each in list(self._overviews.values()) for talker in each.talkers)
        return {*self.library_names(), *(each.speaker.name for each in talkers if each.speaker.name)}

    def forget_library(self) -> None:
        self._library_names = None

    def overview(self, key: str) -> Recording:
        path, revision = self.paths[key], self.revision([key])
        if self._overviews.get(key, ("",))[0] == revision:
            return self._overviews[key][1]
        with reading(path):
            is_small = path.stat().st_size < _QUICK_TO_READ
        if is_small:
            overview = self._outline(key)
        else:
            entry = ("review", _LAYOUT, str(path.absolute()), key, revision)
            overview = _thawed(remembered(entry, lambda: attrs.asdict(self._outline(key))))
        self._overviews[key] = revision, overview
        return overview

    def _outline(self, key: str) -> Recording:
        """Who speaks when, and no more: parsing the words of every result would make the index slow."""
        rows = rows_of(path := self.paths[key])
        turns = [turn.groups() for turn in map(_TURN.match, rows) if turn]
        if len(turns) < len(rows) or any(_LAGS in row for row in rows):
            return self.recording(key, with_rows(path, map(brief, rows)))
        lines = [(float(start), float(end), id.decode(errors="replace")) for start, end, id in turns]
        return self.recording(key, speakers_in(path), lines=lines)


def _thawed(row: dict[str, Any]) -> Recording:
    """An overview from its JSON, without the evidence, which the index does not show."""
    for talker in row["talkers"]:
        guesses = [Candidate(each["name"], each["confidence"]) for each in talker["speaker"]["candidates"]]
        talker["speaker"].update(evidence=(), candidates=tuple(guesses))
        talker["speaker"] = Speaker(**talker["speaker"])
    row["talkers"] = [Talker(**each) for each in row["talkers"]]
    return Recording(**row)
