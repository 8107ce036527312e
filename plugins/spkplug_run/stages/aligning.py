"""Align: give the words their speakers, or a transcript's own speakers their voices."""

from collections.abc import Sequence

import attrs

from spkplug import InputError, Result, Timing, Transcription, Voiceprint
from spkplug_align.assign import assign_speakers, is_diarized
from spkplug_align.audio_clock import on_audio_clock
from spkplug_align.fit import fit_of, speaker_spans
from spkplug_run.inputs import LABELS_ONLY
from spkplug_run.records import Diarization, Inputs, Transcript
from spkplug_run.setup import Setup
from spkplug_run.stages.diarizing import merged


def align(
    inputs: Inputs, diarization: Diarization | None, transcriptions: Sequence[Transcription], setup: Setup
) -> Transcript:
    transcript, notices = inputs.transcript, [*inputs.notices]
    if not (diarization and inputs.audio):
        assert transcript
        return _without_audio(inputs, transcript, setup)
    assert setup.extractor and setup.labeler
    notices += [*diarization.notices, *(notice for each in transcriptions for notice in each.notices)]
    transcript = transcript if transcript and transcript.segments else None
    if transcriptions:
        aligned = _with_recognised_words(transcript, diarization, transcriptions, setup)
    elif transcript:
        aligned = _with_transcript(transcript, diarization, setup)
    else:
        aligned = _with_found_speakers(diarization.result, diarization)
    used = {"extractor": setup.extractor.name, "labeler": setup.labeler.name}
    used |= {"words": words} if (words := aligned.result.pipeline.get("words")) else {}
    used |= {"channels": "separate"} if len(diarization.sides) > 1 else {}
    used |= {"transcriber": setup.transcriber.name} if transcriptions and setup.transcriber else {}
    languages = [
        setup.settings.language,
        aligned.result.language,
        *(each.language for each in transcriptions),
    ]
    result = attrs.evolve(
        aligned.result,
        recording=inputs.job.name,
        duration=diarization.result.duration,
        media=inputs.audio.media,
        pipeline=used,
        language=next(filter(None, languages), None),
        extra={**aligned.result.extra, **inputs.audio.extra},
    )
    return attrs.evolve(aligned, result=result, notices=tuple(dict.fromkeys([*notices, *aligned.notices])))


def _without_audio(inputs: Inputs, transcript: Result, setup: Setup) -> Transcript:
    if transcript.segments and not any(each.text for each in transcript.segments) and not transcript.pipeline:
        raise InputError(f"{inputs.job}: {LABELS_ONLY}, together with the media.")
    notices = _count_notices(transcript, setup)
    if not transcript.speakers:
        notices = ("has neither speakers nor media, so it passes through with nobody named.",)
    language = setup.settings.language or transcript.language
    return Transcript(attrs.evolve(transcript, language=language), notices=notices)


def _with_recognised_words(
    given: Result | None, diarization: Diarization, transcriptions: Sequence[Transcription], setup: Setup
) -> Transcript:
    """`given` is untimed text, which takes the words' times, or bare labels, which give them speakers."""
    from spkplug_align.transcribed import sentences
    from spkplug_align.untimed import align_text

    words = sorted((word for each in transcriptions for word in each.words), key=lambda word: word.start or 0)
    notices: tuple[str, ...] = ()
    if given and Timing.of(given) is Timing.UNTIMED:
        timed = align_text(given, words)
        notices, given = timed.notices, None
        if Timing.of(timed.result) is not Timing.UNTIMED:
            aligned = _with_transcript(timed.result, diarization, setup)
            return attrs.evolve(aligned, notices=notices + aligned.notices)
    if given:
        aligned = _with_transcript(given, diarization, setup)
        aligned = attrs.evolve(aligned, result=sentences(words, on_audio_clock(aligned.result)))
    else:
        sides = zip(transcriptions, diarization.sides, strict=True)
        result = merged([sentences(each.words, side) for each, side in sides])
        aligned = _with_found_speakers(result, diarization, notices)
    result = attrs.evolve(aligned.result, pipeline={"words": "recognised"})
    return attrs.evolve(aligned, result=result, is_transcribed=True)


def _with_transcript(transcript: Result, diarization: Diarization, setup: Setup) -> Transcript:
    if Timing.of(transcript) is Timing.UNTIMED:
        notice = (
            "its transcript has no times, so the audio cannot help to name anyone. --transcribe times it."
        )
        return Transcript(transcript, notices=(notice,))
    if not is_diarized(transcript):
        aligned = assign_speakers(transcript, diarization.result)
        return _with_found_speakers(aligned.result, diarization, aligned.notices)
    fit = fit_of(transcript, diarization.result)
    notices = fit.notices + _count_notices(transcript, setup)
    return Transcript(fit.marked(transcript), _voiceprints(transcript, diarization, setup), notices=notices)


def _with_found_speakers(
    result: Result, diarization: Diarization, notices: tuple[str, ...] = ()
) -> Transcript:
    used = {each.speaker for each in result.segments}
    used |= {word.speaker for each in result.segments for word in each.words}
    result = attrs.evolve(result, speakers=tuple(each for each in result.speakers if each.id in used))
    matches = {each.id: each.candidates for each in diarization.result.speakers}
    return Transcript(result, diarization.voiceprints, matches, notices=notices)


def _voiceprints(transcript: Result, diarization: Diarization, setup: Setup) -> dict[str, Voiceprint]:
    """The voice of each of a transcript's speakers, from the source on which they talk longest."""
    assert setup.extractor
    voiceprints = {}
    for id, spans in speaker_spans(transcript, diarization.result).items():
        voices = (setup.extractor.voiceprint(each, spans) for each in diarization.analyses)
        if voice := max(filter(None, voices), key=lambda voice: voice.seconds, default=None):
            voiceprints[id] = voice
    return voiceprints


def _count_notices(transcript: Result, setup: Setup) -> tuple[str, ...]:
    asked, found = setup.settings.speakers, len(transcript.speakers)
    if not asked or asked.least <= found <= asked.most:
        return ()
    return (f"its transcript has {found} speakers, and they are kept although --speakers says otherwise.",)
