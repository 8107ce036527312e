"""The options of a run, checked."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from spkplug import Format, Result, SpeakerCount, UsageError
from spkplug.document import check_encoding

AnyPath = str | os.PathLike[str]
AnyCount = int | str | tuple[int, int] | SpeakerCount
AnyTranscript = AnyPath | Result | Mapping[str, Any]
MAX_SPEAKERS = 1000


def as_path(path: AnyPath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"Expected a path, not {type(path).__name__}. Only `run` takes audio in memory.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises for a file named ~draft.


def _path(path: AnyPath | None) -> Path | None:
    return None if path is None else as_path(path)


def several(given: Any) -> tuple[Any, ...]:
    return (given,) if isinstance(given, str | os.PathLike | Format) else tuple(given or ())


def _transcript(given: AnyTranscript | None) -> Path | Result | None:
    if isinstance(given, Mapping):
        from spkplug_formats import read_parsed

        return read_parsed(given, "transcript")
    if not isinstance(given, Result | str | os.PathLike | None):
        raise UsageError('`transcript` takes a path, a `Result`, or a dict such as {"segments": [...]}.')
    return given if isinstance(given, Result) else _path(given)


def speaker_count(given: AnyCount | None) -> SpeakerCount | None:
    if given is None or isinstance(given, SpeakerCount):
        return given
    text = "-".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    if found := re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?", text):
        least, most = int(found[1]), int(found[2] or found[1])
        if 1 <= least <= most <= MAX_SPEAKERS:
            return SpeakerCount(least, most)
    raise UsageError(f"--speakers {text}: give a number from 1 to {MAX_SPEAKERS}, or a range such as 2-4.")


def _language(given: str | None) -> str | None:
    if given is None:
        return None
    if not (found := re.fullmatch(r"([a-z]{2})([-_]\w+)*", given.strip().lower())):
        raise UsageError(f"--language {given}: give a two-letter ISO 639-1 code, such as en or de.")
    return found[1]


@attrs.frozen(kw_only=True)
class Settings:
    """The options of `spkplug run`, under the same names. `output` is -o, as typed."""

    voices: Path | None = attrs.field(default=None, converter=_path)
    cast: tuple[str, ...] = attrs.field(default=(), converter=several)
    speakers: SpeakerCount | None = attrs.field(default=None, converter=speaker_count)
    min_confidence: float = 0.9
    learn: bool = False
    transcribe: bool = False
    language: str | None = attrs.field(default=None, converter=_language)
    transcript: Path | Result | None = attrs.field(default=None, converter=_transcript)
    encoding: str | None = None
    track: int | None = None
    subtitle_track: int | None = None
    multitrack: bool = False
    output: AnyPath | None = None
    formats: tuple[str | Format, ...] = attrs.field(default=(), converter=several)
    force: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    cache: bool = True

    def __attrs_post_init__(self) -> None:
        absent = self.voices and not self.voices.is_dir() and (self.voices.exists() or not self.learn)
        for wrong, message in (
            (not 0 <= self.min_confidence <= 1, "--min-confidence is a probability, from 0 to 1."),
            (self.learn and not self.voices, "--learn needs --voices, the folder to save clips in."),
            (
                self.learn and not self.cache,
                "--learn cuts its clips from the cached analysis, so it needs the cache.",
            ),
            (self.output == "-", "For standard output, leave out -o and give --format."),
            (absent, f"--voices {self.voices}: no such folder."),
            (self.jobs is not None and self.jobs < 1, "--jobs must be 1 or more."),
            (self.jobs and self.scheduler, "--jobs is for this machine, so it does not go with --scheduler."),
            (min(self.track or 0, self.subtitle_track or 0) < 0, "Tracks are counted from 0."),
            (self.transcript and self.subtitle_track is not None, "Give --transcript or --subtitle-track."),
            (self.multitrack and self.track is not None, "--multitrack takes every track, so drop --track."),
        ):
            if wrong:
                raise UsageError(message)
        if self.encoding:
            check_encoding(self.encoding)

    @property
    def output_path(self) -> Path | None:
        return _path(self.output)
