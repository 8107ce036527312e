"""`spkplug.Pipeline`, which stands in for a pyannote.audio speaker diarization pipeline."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Self, Unpack

import attrs
import numpy as np
from pyannote import core

from spkplug import Floats, Result, SpeakerCount, UsageError
from spkplug_media.memory import InMemory
from spkplug_media.workers import Workers, available_cores, one_blas_thread
from spkplug_run import pipeline
from spkplug_run.api import AnyInput, Options, as_inputs, reporting_to, split_options
from spkplug_run.records import Job
from spkplug_run.settings import MAX_SPEAKERS, AnyPath, as_path, speaker_count
from spkplug_run.setup import Setup
from spkplug_run.sidecars import Sidecars
from spkplug_run.stages.results import results_of
from spkplug_voices.library import Library


class Turns(core.Annotation):  # type: ignore[misc]
    """In RTTM and LAB files, which pyannote refuses to write with spaces, names have `_` for them."""

    def _iter_rttm(self) -> Iterator[str]:
        yield from self._without_spaces()._iter_rttm()

    def _iter_lab(self) -> Iterator[str]:
        yield from self._without_spaces()._iter_lab()

    def _without_spaces(self) -> core.Annotation:
        tracks = self.itertracks(yield_label=True)
        records = ((turn, track, str(label).replace(" ", "_")) for turn, track, label in tracks)
        return core.Annotation.from_records(records, uri=self.uri and self.uri.replace(" ", "_"))


class Diarization(Turns):
    """An annotation with the attributes of pyannote.audio 4's output, and with spkplug's own `result`.

    `speaker_embeddings` [speakers, dimensions] is in the order of `labels()`.
    """

    result: Result
    speaker_embeddings: Floats

    @property
    def speaker_diarization(self) -> "Diarization":
        return self

    @property
    def exclusive_speaker_diarization(self) -> core.Annotation:
        """Without overlap: whoever began first keeps the floor until their turn ends."""
        records, free_from = [], 0.0
        for turn, track, label in self.itertracks(yield_label=True):
            if turn.end > free_from:
                records.append((core.Segment(max(turn.start, free_from), turn.end), track, label))
                free_from = turn.end
        return Turns.from_records(iter(records), uri=self.uri)

    def serialize(self) -> dict[str, list[dict[str, Any]]]:
        """Both diarizations as JSON values."""
        both = {"diarization": self, "exclusive_diarization": self.exclusive_speaker_diarization}
        return {
            key: [
                {"start": t.start, "end": t.end, "speaker": who}
                for t, _, who in each.itertracks(yield_label=True)
            ]
            for key, each in both.items()
        }


class Pipeline:
    """Takes `run`'s keywords, and loads its models and voices once. Threads may share it."""

    def __init__(self, **options: Unpack[Options]) -> None:
        if unfit := [name for name in ("output", "formats", "learn", "scheduler") if options.get(name)]:
            raise UsageError(f"A Pipeline only returns annotations. For `{unfit[0]}`, call `spkplug.run`.")
        settings, components, progress = split_options(options)
        library = Library.scan(settings.voices, components.registry) if settings.voices else None
        setup = Setup.checked(settings, components, library).for_audio((), library, Workers())
        self._setup = attrs.evolve(setup, progress=progress)
        is_safe = setup.extractor and setup.extractor.thread_safe and not setup.transcriber
        self._turn: AbstractContextManager[Any] = nullcontext() if is_safe else threading.Lock()

    def __call__(
        self,
        file: AnyInput,
        num_speakers: int | None = None,
        min_speakers: int | None = None,
        max_speakers: int | None = None,
        hook: Callable[..., object] | None = None,
    ) -> Diarization:
        """Labels are names, or `unknown_N`. `hook` is called as pyannote's `ProgressHook` expects."""
        setup = self._setup_for(_count(num_speakers, min_speakers, max_speakers), hook, file)
        job = self._job(as_inputs(file))
        with self._turn, one_blas_thread():
            recording = pipeline.process(setup, job, available_cores())
            (recording,) = pipeline.name_together([recording], setup, Workers())
        (result,) = results_of([recording], setup)
        annotation = Diarization(uri=result.recording)
        for turn, track, label in result.to_annotation().itertracks(yield_label=True):
            annotation[turn, track] = label
        voices = {key: p.voice.vector for p in recording.people if p.voice for key in (p.speaker.name, p.id)}
        size = len(next(iter(voices.values()), ()))
        vectors = [voices.get(label, np.zeros(size, np.float32)) for label in annotation.labels()]
        annotation.result, annotation.speaker_embeddings = (
            result,
            np.array(vectors).reshape(len(vectors), size),
        )
        return annotation

    def to(self, device: object) -> Self:
        """Does nothing, since spkplug runs on the CPU. pyannote's callers expect it."""
        return self

    def _job(self, inputs: list[AnyPath | InMemory]) -> Job:
        """Its callers want the audio's own turns, so no transcript is looked for."""
        settings = self._setup.settings
        if len(inputs) != 1 and not (inputs and settings.multitrack):
            raise UsageError("A Pipeline takes one recording at a time.")
        transcript = settings.transcript or Result("")
        if isinstance(audio := inputs[0], InMemory):
            return Job(Path(audio.name), Path(audio.name), audio, transcript)
        paths = tuple(as_path(each) for each in inputs if not isinstance(each, InMemory))
        job = Job(paths[0], paths[0], paths, transcript)
        return Sidecars(self._setup.components.registry).added_to(job) if paths[0].is_file() else job

    def _setup_for(
        self, count: SpeakerCount | None, hook: Callable[..., object] | None, file: object
    ) -> Setup:
        setup = self._setup
        if count:
            setup = attrs.evolve(setup, settings=attrs.evolve(setup.settings, speakers=count))
        if hook:
            described = file if isinstance(file, dict) else {"audio": file}  # Some hooks write into it.

            def report(step: str, done: int, total: int) -> None:
                name = "segmentation" if step.startswith("Diarizing") else "transcription"
                hook(name, None, file=described, total=total, completed=done)

            setup = attrs.evolve(setup, progress=reporting_to(report))
        return setup


def _count(exact: int | None, least: int | None, most: int | None) -> SpeakerCount | None:
    if exact is not None:
        return speaker_count(exact)
    return speaker_count((least or 1, min(most or MAX_SPEAKERS, MAX_SPEAKERS))) if least or most else None
