"""A recording's whole way through spkplug. Start reading here.

    load → diarize → transcribe → align → collect evidence     each recording alone, on the workers
    → link across recordings → name                            all recordings together
    → apply edits → write                                      each result in turn

Each stage is a function from records (`records.py`) to records, and none calls an earlier one.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from spkplug import Result, SpkplugError
from spkplug_media.workers import Workers
from spkplug_run.publishing import Publisher
from spkplug_run.records import Job, Recording
from spkplug_run.setup import MANY, Setup
from spkplug_run.stages.aligning import align
from spkplug_run.stages.diarizing import diarize
from spkplug_run.stages.evidence import collect_evidence, resolve_again
from spkplug_run.stages.linking import link
from spkplug_run.stages.loading import load
from spkplug_run.stages.naming import name, named_elsewhere
from spkplug_run.stages.respelling import respell
from spkplug_run.stages.results import results_of
from spkplug_run.stages.spelling import marked_by_ear, spelt_alike
from spkplug_run.stages.transcribing import transcribe


def process(setup: Setup, job: Job, threads: int) -> Recording:
    """All that can be known of one recording by itself. Diarization and transcription are cached."""
    inputs = load(job, setup)
    diarization = diarize(inputs, setup, threads)
    transcriptions = transcribe(inputs, diarization, setup, threads)
    transcript = align(inputs, diarization, transcriptions, setup)
    transcript = respell(inputs, transcript, setup)
    return collect_evidence(inputs, transcript, setup)


def name_together(recordings: Sequence[Recording], setup: Setup, workers: Workers) -> list[Recording]:
    """Link voices across the recordings, and decide everyone's name."""
    recordings = name(link(spelt_alike(recordings), setup.extractor))
    # A name from another recording is no longer free for others, and "thanks, Ada" now shows who is not Ada.
    if again := [each for each in recordings if named_elsewhere(each)]:
        work = partial(_second_pass, setup)
        outcomes = zip(again, workers.map(work, again, "Naming", heavy=len(again) >= MANY), strict=True)
        resolved = {old: new for old, new in outcomes if not isinstance(new, SpkplugError)}
        recordings = name(spelt_alike([resolved.get(each, each) for each in recordings]))
    return marked_by_ear(recordings, setup)


def publish(
    recordings: Sequence[Recording], setup: Setup, publisher: Publisher
) -> Iterator[tuple[Recording, Result | SpkplugError, Sequence[str]]]:
    """Each recording's result, once the user's edits are applied and it is written, with any notices."""
    for recording, result in zip(recordings, results_of(recordings, setup), strict=True):
        try:
            lacks_words = not (recording.has_words or setup.transcriber)
            result, notices = publisher.write(recording.job, result, lacks_words)
        except SpkplugError as error:
            yield recording, error, ()
        else:
            yield recording, result, notices


def _second_pass(setup: Setup, recording: Recording, threads: int) -> Recording:
    return resolve_again(recording, named_elsewhere(recording), setup)
