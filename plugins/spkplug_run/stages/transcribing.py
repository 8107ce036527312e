"""Transcribe: recognise the words of each audio source, unless the recording has timed words already."""

from functools import partial

import numpy as np

from spkplug import Analysis, Floats, Timing, Transcription
from spkplug.identify import identify
from spkplug_media.cache import transcribe_source
from spkplug_run.records import Diarization, Inputs
from spkplug_run.setup import Setup


def transcribe(
    inputs: Inputs, diarization: Diarization | None, setup: Setup, threads: int
) -> list[Transcription]:
    """One for each source, or none."""
    audio, transcript = inputs.audio, inputs.transcript
    if not (audio and diarization and setup.transcriber and setup.extractor):
        return []
    has_words = transcript and any(each.text for each in transcript.segments)
    if transcript and has_words and Timing.of(transcript) is not Timing.UNTIMED:
        return []
    language = setup.settings.language or (transcript.language if transcript else None)
    return [
        transcribe_source(
            audio,
            source,
            setup.transcriber,
            (setup.extractor.cache_key(), partial(_speech, analysis, setup)),
            language,
            inputs.context.cast,
            threads,
            setup.progress,
        )
        for source, analysis in zip(audio.sources, diarization.analyses, strict=True)
    ]


def _speech(analysis: Analysis, setup: Setup) -> Floats:
    """The turns found without enrolled voices, so that enrolling someone never changes the words."""
    assert setup.extractor and setup.labeler
    turns = identify("", analysis, {}, setup.extractor, setup.labeler).result.turns()
    return np.array([turn[:2] for turn in turns], float).reshape(-1, 2)
