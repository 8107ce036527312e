"""A run, from inputs to results. The command line is a thin layer over this."""

import logging
import os
import time
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from importlib.metadata import version
from pathlib import Path
from typing import Any

import attrs

from spkplug import Components, Format, Result, SpkplugError, UnavailableError, UsageError, name_key
from spkplug_media import cache
from spkplug_media.folders import as_text
from spkplug_media.workers import Progress, Workers
from spkplug_outputs.choosing import choose_formats
from spkplug_outputs.outputs import Outputs
from spkplug_run.inputs import Job, Search
from spkplug_run.learning import learn
from spkplug_run.people import MANY, Appearance, decide, finished
from spkplug_run.recording import Listener, Recording
from spkplug_voices.corrections import load_corrections
from spkplug_voices.library import Library, Voices

log = logging.getLogger("spkplug")
AnyPath = str | os.PathLike[str]


def _path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path).expanduser()


def _several(given: Any) -> tuple[Any, ...]:
    return (given,) if isinstance(given, str | os.PathLike | Format) else tuple(given or ())


@attrs.frozen(kw_only=True)
class Settings:
    """The options of `spkplug run`, under the same names; `output` is -o."""

    voices: Path | None = attrs.field(default=None, converter=_path)
    cast: tuple[str, ...] = attrs.field(default=(), converter=_several)
    transcript: Path | None = attrs.field(default=None, converter=_path)
    min_confidence: float = 0.9
    output: Path | None = attrs.field(default=None, converter=_path)
    formats: tuple[str | Format, ...] = attrs.field(default=(), converter=_several)
    track: int | None = None
    subtitle_track: int | None = None
    learn: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    force: bool = False

    def __attrs_post_init__(self) -> None:
        absent = self.voices and not self.voices.is_dir() and (self.voices.exists() or not self.learn)
        for wrong, message in (
            (not 0 <= self.min_confidence <= 1, "--min-confidence is a probability, from 0 to 1."),
            (self.learn and not self.voices, "--learn needs --voices, the folder to save clips in."),
            (absent, f"--voices {self.voices}: no such folder."),
            (self.jobs is not None and self.jobs < 1, "--jobs must be 1 or more."),
            (self.jobs and self.scheduler, "--jobs is for this machine, so it does not go with --scheduler."),
            (min(self.track or 0, self.subtitle_track or 0) < 0, "Tracks are counted from 0."),
            (self.transcript and self.subtitle_track is not None, "Give --transcript or --subtitle-track."),
        ):
            if wrong:
                raise UsageError(message)


class Batch:
    """Making one finds the inputs and checks the destinations; iterating over it does the work.

    jobs      the recordings to do
    skipped   why each other file was left out
    failures  the error of each input that failed
    results   by input, filled by `run_all`
    learned   the clips that `learn` saved, by name
    """

    def __init__(
        self,
        inputs: Iterable[AnyPath],
        settings: Settings,
        components: Components,
        progress: Progress | None = None,
    ) -> None:
        self.settings, self.components = settings, components
        self.workers = Workers(settings.jobs, settings.scheduler, progress)
        self.results: dict[Path, Result] = {}
        self.learned: dict[str, list[Path]] = {}
        cache.size_limit()
        components.check()
        outputs = Outputs(
            settings.output,
            *choose_formats(settings.output, settings.formats, components),
            registry=components.registry,
        )
        search = Search(components.registry, settings.voices, settings.output)
        # A cluster's workers have folders of their own to start from.
        full = Path.absolute if settings.scheduler else Path
        transcript = settings.transcript and full(settings.transcript)
        jobs = search.jobs([full(Path(each).expanduser()) for each in inputs], transcript)
        self.skipped, self.failures = search.skipped, search.failures
        self.library = settings.voices and Library.scan(full(settings.voices), components.registry)
        read = [path for job in jobs for path in (job.media, job.transcript)] + [settings.transcript]
        read += [clip.path for clip in self.library.clips] if self.library else []
        self.outputs = attrs.evolve(outputs, force=settings.force, protected={p.resolve() for p in read if p})
        self.failures |= self.outputs.plan({job.path: job.place for job in jobs})
        self.jobs = [job for job in jobs if job.path not in self.failures]

    def __iter__(self) -> Iterator[tuple[Job, Result]]:
        """Each result, once it is written, in the order of the inputs."""
        started, settings = time.time(), self.settings
        try:
            listener, known, heavy = self._listener(self.components)
            may_learn = True
        except UnavailableError as reason:
            listener, known, heavy = self._listener(self.components.fallback(reason))
            may_learn = False
        recordings = self._hear(listener, heavy or len(self.jobs) >= MANY)
        casts = decide(recordings, listener, self.workers)
        numbers: dict[Hashable, int] = {}
        own = {"spkplug": version("spkplug")}
        for recording, cast in zip(recordings, casts, strict=True):
            result = finished(recording.result, cast, settings.min_confidence, numbers)
            result = attrs.evolve(result, pipeline={**own, **result.pipeline, **own})
            try:
                self.outputs.write(recording.job.place, result)
            except SpkplugError as error:
                # A format knows only the stem, which several inputs may share.
                cause = str(error).removeprefix(f"{result.recording}: ")
                error.args = (f"{recording.job}: {cause}",)
                self.failures[recording.job.path] = error
            else:
                yield recording.job, result
        if recordings and not (self.library and self.library.names):
            _check_cast_was_found(listener.cast, casts)
        if settings.learn and not may_learn:
            log.warning("Nothing is learned with the fallback extractor.")
        elif settings.learn and self.library and listener.extractor:
            everyone = [each for cast in casts for each in cast]
            self.learned = learn(everyone, self.library, known, listener.extractor, self.workers)
        if listener.extractor:
            self.workers.everywhere(cache.prune, started)
        self.outputs.finish()

    def _listener(self, components: Components) -> tuple[Listener, Voices, bool]:
        """Also the whole library's voices, and whether there is much audio to analyse."""
        settings, library = self.settings, self.library
        names = library.names if library else {}
        for name in (each for each in map(as_text, settings.cast) if names and name_key(each) not in names):
            close = get_close_matches(name_key(name), names, 1)
            log.warning(
                f"--cast {name}: not in {settings.voices}, so only words can give that name."
                + "".join(f" Did you mean {names[each]}?" for each in close)
            )
        listener = Listener(
            components=components,
            corrections=load_corrections(library) if library else (),
            cast=tuple(names.get(name_key(name), name) for name in map(as_text, settings.cast)),
            track=settings.track,
            subtitle_track=settings.subtitle_track,
            pack=len(self.jobs) >= MANY,
            progress=self.workers.progress if len(self.jobs) == 1 and not settings.scheduler else None,
        )
        if not (media := [job.media for job in self.jobs if job.media]):
            return listener, Voices(), False
        extractor = components.create_extractor()
        labeler = components.create_labeler(extractor)
        heavy = cache.get_ready(media, extractor, settings.track)
        only = () if settings.learn else listener.cast  # Learning must know everyone.
        samples = library.listen(extractor, self.workers, only) if library else []
        if library and not (library.clips or listener.corrections or settings.learn):
            log.warning(f"{library.folder}: holds no voices. It takes <Name>/<clips> or <Name>.<media>.")
        known = Voices.of(samples, extractor)
        allowed = [each for each in samples if each.name in listener.cast]
        voices = Voices.of(allowed, extractor) if settings.cast else known
        return attrs.evolve(listener, extractor=extractor, labeler=labeler, voices=voices), known, heavy

    def _hear(self, listener: Listener, heavy: bool) -> list[Recording]:
        order = sorted(self.jobs, key=lambda job: -job.path.stat().st_size if job.path.exists() else 0)
        outcomes = self.workers.map(listener.hear, order, "Listening", heavy)
        by_job = dict(zip(order, outcomes, strict=True))
        recordings = []
        for job in self.jobs:
            if isinstance(outcome := by_job[job], SpkplugError):
                self.failures[job.path] = outcome
            else:
                recordings.append(outcome)
                for notice in outcome.notices:
                    log.warning(f"{job}: {notice}")
        return recordings


def _check_cast_was_found(names: Sequence[str], casts: Sequence[Sequence[Appearance]]) -> None:
    speakers = [each.speaker for cast in casts for each in cast]
    found = {name_key(each.name or "") for each in speakers}
    found |= {name_key(each.name) for speaker in speakers for each in speaker.candidates}
    if missing := [name for name in names if name_key(name) not in found]:
        log.warning(f"--cast: nothing points to {', '.join(missing)}. If they speak, check the spelling.")


def run_all(inputs: AnyPath | Iterable[AnyPath], **options: Any) -> Batch:
    """Name the speakers of files and folders together. A failed input goes to `failures`, and stops nothing.

    The keywords are the fields of `Settings` and of `Components`.
    """
    batch = _batch(_several(inputs), options)
    batch.results.update((job.path, result) for job, result in batch)
    return batch


def run(input: AnyPath, **options: Any) -> Result:
    """Who speaks when in one recording or transcript. The keywords are those of `run_all`."""
    batch = _batch([input], options)
    if (count := len(batch.jobs) + len(batch.failures)) != 1:
        raise UsageError(f"{input} holds {count} recordings. `run` takes one, and `run_all` any number.")
    results = [result for _, result in batch]
    for error in batch.failures.values():
        raise error
    return results[0]


def _batch(inputs: Sequence[AnyPath], options: dict[str, Any]) -> Batch:
    chosen = {name: options.pop(name) for name in attrs.fields_dict(Components) if name in options}
    return Batch(inputs, Settings(**options), Components(**chosen))
