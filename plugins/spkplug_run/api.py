"""`spkplug.run` and `spkplug.run_all`."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TypedDict, Unpack

import attrs

from spkplug import (
    Components,
    Extractor,
    Format,
    HistoryTemplate,
    Labeler,
    Model,
    NameResolver,
    Registry,
    Result,
    Transcriber,
    UsageError,
)
from spkplug_media.memory import InMemory
from spkplug_media.workers import Progress
from spkplug_run.batch import Batch
from spkplug_run.settings import AnyCount, AnyPath, AnyTranscript, Settings, several

AnyInput = AnyPath | tuple[Any, int] | Mapping[str, Any] | BinaryIO
Callback = Callable[[str, int, int], object]


class Options(TypedDict, total=False):
    """The keywords of `run_all` and `Pipeline`, which are those of `run`."""

    voices: AnyPath | None
    cast: str | Sequence[str]
    speakers: AnyCount | None
    min_confidence: float
    learn: bool
    transcribe: bool
    language: str | None
    transcript: AnyTranscript | None
    encoding: str | None
    track: int | None
    subtitle_track: int | None
    multitrack: bool
    output: AnyPath | None
    formats: str | Format | Sequence[str | Format]
    force: bool
    jobs: int | None
    scheduler: str | None
    cache: bool
    progress: Callback | None
    extractor: str | Extractor | None
    labeler: str | Labeler | None
    templates: Sequence[str | HistoryTemplate]
    resolver: str | NameResolver | None
    transcriber: str | Transcriber | None
    model: AnyPath | Model | None
    options: Mapping[str, Any] | None
    registry: Registry | None


def run(
    input: AnyInput | Sequence[AnyPath],
    *,
    voices: AnyPath | None = None,
    cast: str | Sequence[str] = (),
    speakers: AnyCount | None = None,
    min_confidence: float = 0.9,
    learn: bool = False,
    transcribe: bool = False,
    language: str | None = None,
    transcript: AnyTranscript | None = None,
    encoding: str | None = None,
    track: int | None = None,
    subtitle_track: int | None = None,
    multitrack: bool = False,
    output: AnyPath | None = None,
    formats: str | Format | Sequence[str | Format] = (),
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
    progress: Callback | None = None,
    extractor: str | Extractor | None = None,
    labeler: str | Labeler | None = None,
    templates: Sequence[str | HistoryTemplate] = (),
    resolver: str | NameResolver | None = None,
    transcriber: str | Transcriber | None = None,
    model: AnyPath | Model | None = None,
    options: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> Result:
    """Who speaks when in one recording or transcript. The keywords are `spkplug run`'s, but --dry-run.

    input       a path, `(samples, rate)`, pyannote's `{"waveform", "sample_rate"}`, a binary file, or
                with `multitrack` a list of paths
    transcript  a path, a WhisperX dict or a `Result`
    speakers    a number, or `(least, most)`
    cache       False neither reads nor stores analyses and words. Audio in memory is never cached
    progress    called as `progress(step, done, total)`
    """
    keywords = {name: value for name, value in locals().items() if name != "input"}
    batch = Batch(as_inputs(input), *split_options(keywords))
    if (count := len(batch.jobs) + len(batch.failures)) != 1 and not (multitrack and batch.failures):
        raise UsageError(f"{input} holds {count} recordings. `run` takes one, and `run_all` any number.")
    results = [result for _, result in batch]
    for error in batch.failures.values():
        raise error
    return results[0]


def run_all(inputs: AnyPath | Iterable[AnyPath], **options: Unpack[Options]) -> Batch:
    """Name the speakers of files and folders together. A failed input only goes to `failures`."""
    batch = Batch(several(inputs), *split_options(options))
    batch.results.update((job.path, result) for job, result in batch)
    return batch


def split_options(keywords: Mapping[str, Any]) -> tuple[Settings, Components, Progress | None]:
    rest = dict(keywords)
    progress = reporting_to(rest.pop("progress", None))
    chosen = {name: rest.pop(name) for name in attrs.fields_dict(Components) if name in rest}
    return Settings(**rest), Components(**{k: v for k, v in chosen.items() if v is not None}), progress


def as_inputs(given: Any) -> list[AnyPath | InMemory]:
    """Several paths, or else one input."""
    are_paths = isinstance(given, list | tuple) and all(isinstance(each, str | os.PathLike) for each in given)
    return [*given] if are_paths else [_as_input(given)]


def _as_input(given: AnyInput) -> AnyPath | InMemory:
    """A path as it is, and anything else as audio in memory."""
    if isinstance(given, str | os.PathLike):
        return given
    if isinstance(given, Mapping):
        if "waveform" not in given and "audio" in given:
            return _as_input(given["audio"])
        if not {"waveform", "sample_rate"} <= given.keys():
            raise UsageError('A dict of audio needs "waveform" and "sample_rate", or "audio".')
        name = Path(str(given.get("uri") or "audio")).name
        return InMemory.from_samples(given["waveform"], given["sample_rate"], name)
    if isinstance(given, tuple | list) and len(given) == 2:
        return InMemory.from_samples(*given)
    if not isinstance(given, tuple) and hasattr(given, "read"):
        path = getattr(given, "name", None)
        return InMemory.from_file(given, Path(path).name if isinstance(path, str) else "audio")
    raise UsageError(
        f"Expected a path, (samples, rate), a waveform dict or a binary file, not {type(given).__name__}."
    )


def reporting_to(callback: Callback | None) -> Progress | None:
    def progress(items: Iterable[Any], total: int, step: str) -> Iterator[Any]:
        assert callback
        callback(step, 0, total := max(total, 1))
        for done, item in enumerate(items, 1):
            yield item
            if done < total:  # A header's duration may be too short.
                callback(step, done, total)
        callback(step, total, total)

    return callback and progress
