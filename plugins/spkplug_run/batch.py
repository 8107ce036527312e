"""A run over many inputs: plan it, send it through the pipeline, and collect what failed."""

import logging
import os
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import attrs

from spkplug import Components, Result, SpkplugError, UsageError
from spkplug_edits.rerun import StoredEdits
from spkplug_media import cache, store
from spkplug_media.folders import folded, real_path
from spkplug_media.memory import InMemory
from spkplug_media.workers import Progress, Workers, jobs_within_memory
from spkplug_outputs.choosing import choose_formats
from spkplug_outputs.manifest import Command
from spkplug_outputs.outputs import Outputs
from spkplug_run import notices, pipeline
from spkplug_run.earlier import EarlierResults
from spkplug_run.inputs import Search
from spkplug_run.places import beside_earlier_results
from spkplug_run.publishing import Publisher
from spkplug_run.records import Job, Recording
from spkplug_run.settings import AnyPath, Settings
from spkplug_run.setup import MANY, Setup
from spkplug_run.stages.learning import learn
from spkplug_voices.library import Library

log = logging.getLogger("spkplug")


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
        inputs: Iterable[AnyPath | InMemory],
        settings: Settings,
        components: Components,
        progress: Progress | None = None,
        command: Command = (),
    ) -> None:
        self.settings, self.components, registry = settings, components, components.registry
        self.workers = Workers(settings.jobs, settings.scheduler, progress)
        self.results: dict[Path, Result] = {}
        self.learned: dict[str, list[Path]] = {}
        is_folder = str(settings.output).endswith(("/", os.sep))
        formats, is_file = choose_formats(settings.output_path, settings.formats, components, is_folder)
        # A cluster's workers have folders of their own to start from.
        voices = settings.voices and (settings.voices.absolute() if settings.scheduler else settings.voices)
        self.library = Library.scan(voices, registry) if voices else None
        self.setup = Setup.checked(settings, components, self.library)
        search = Search(registry, settings, times_text=self.setup.transcriber is not None)
        jobs = search.jobs(inputs)
        if settings.learn and any(isinstance(job.media, InMemory) for job in jobs):
            raise UsageError("--learn cuts its clips from files, so save the audio to one and give its path.")
        self.skipped, self.failures = search.skipped, search.failures
        read = [
            path for job in jobs for path in (*job.media_files, job.transcript, job.cast_file, *job.notes)
        ]
        read += [settings.transcript, *(clip.path for clip in (self.library.clips if self.library else ()))]
        protected = {real_path(path) for path in read if isinstance(path, Path)}
        self.outputs = Outputs(
            settings.output_path, formats, is_file, settings.force, protected, command, registry
        )
        earlier = EarlierResults(self.outputs, settings.cache)
        jobs = list(beside_earlier_results(jobs, earlier))
        if is_file and jobs and len(jobs[0].media_files) > 1 and (base := self.outputs.base(jobs[0].place)):
            jobs = [attrs.evolve(jobs[0], title=base.name), *jobs[1:]]  # No one microphone names the whole.
        self.failures |= self.outputs.plan({job.path: job.place for job in jobs}, notices.how_to_join(jobs))
        self.jobs = [job for job in jobs if job.path not in self.failures]
        places = {folded(str(job.place)) for job in jobs}
        self._publisher = Publisher(self.outputs, StoredEdits.of(self.outputs), earlier, places)

    def __iter__(self) -> Iterator[tuple[Job, Result]]:
        """Each result, once it is written, in the order of the inputs."""
        started, setup = time.time(), self._ready()
        recordings = pipeline.name_together(self._processed(setup), setup, self.workers)
        advice = []
        for recording, outcome, said in pipeline.publish(recordings, setup, self._publisher):
            for notice in said:
                log.warning(f"{recording}: {notice}")
            if isinstance(outcome, SpkplugError):
                # A format knows only the stem, which several inputs may share.
                cause = str(outcome).removeprefix(f"{recording.job.name}: ")
                outcome.args = (f"{recording}: {cause}{notices.how_to_time(recording, setup)}",)
                self.failures[recording.job.path] = outcome
                continue
            if text := notices.advice_for(recording, outcome, setup):
                advice.append((recording, text))
            yield recording.job, outcome
        self.outputs.finish()
        notices.report_advice(advice)
        if recordings:
            notices.report_unused_hints(recordings, setup, self.failures)
        if self.settings.learn and self.library:
            self.learned = learn(recordings, self.library, setup, self.workers)
        if setup.extractor and self.settings.cache:
            self.workers.everywhere(store.prune, started)

    def _ready(self) -> Setup:
        alone = len(self.jobs) == 1 and not self.settings.scheduler
        setup = attrs.evolve(
            self.setup, compress=len(self.jobs) >= MANY, progress=self.workers.progress if alone else None
        )
        if any(job.media for job in self.jobs):
            return setup.for_audio(self.jobs, self.library, self.workers)
        return setup

    def _processed(self, setup: Setup) -> list[Recording]:
        workers = self.workers
        if setup.transcriber and setup.extractor and not workers.scheduler:
            workers = attrs.evolve(workers, jobs=workers.jobs or jobs_within_memory(setup.transcriber.memory))
            if min(workers.jobs or 1, len(self.jobs)) > 1:
                cache.prepare(setup.transcriber)  # Here, where its download can show progress.
        largest_first = sorted(
            self.jobs, key=lambda job: -job.path.stat().st_size if job.path.exists() else 0
        )
        heavy = setup.is_heavy or len(self.jobs) >= MANY
        outcomes = workers.map(partial(pipeline.process, setup), largest_first, "Processing", heavy)
        by_job, recordings = dict(zip(largest_first, outcomes, strict=True)), []
        for job in self.jobs:
            if isinstance(outcome := by_job[job], SpkplugError):
                self.failures[job.path] = outcome
            else:
                recordings.append(attrs.evolve(outcome, job=job))
                for notice in outcome.notices:
                    log.warning(f"{job}: {notice}")
        return recordings
