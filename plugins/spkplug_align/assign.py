"""Give the cues and words of a timed transcript the speakers of a diarization."""

from collections import Counter

import attrs
import numpy as np

from spkplug import Result, Seconds, Segment, Speaker, name_key
from spkplug_align.dialogue import dialogue_parts, is_speech
from spkplug_align.fit import fit_of
from spkplug_align.turns import NearbyTurns, Turns
from spkplug_align.unspoken import is_unspoken
from spkplug_align.words import split_by_speaker

# Scales the confidence of cues that do not fit where they are, even if they seem to fit elsewhere.
MISFIT_CONFIDENCE = 0.5
# A label is certain of its own cue, but not that the rest of the voice is the same person.
LABELLED_CONFIDENCE = 0.95


@attrs.frozen
class Aligned:
    """The transcript with the audio's speakers, and what to tell the user about the fit."""

    result: Result
    notices: tuple[str, ...] = ()


def is_diarized(transcript: Result) -> bool:
    """Whether most of the speech has a speaker. Subtitles with the odd `JOE:` do not count."""
    speech = [s for s in transcript.segments if (not s.text or is_speech(s.text)) and not is_unspoken(s)]
    return 2 * sum(segment.speaker is not None for segment in speech) > len(speech)


def assign_speakers(transcript: Result, heard: Result) -> Aligned:
    """`heard` is the diarization. A cue is split only at its words' times or its dialogue dashes."""
    if not transcript.segments:
        return Aligned(heard, ("The transcript holds no words.",) * bool(heard.segments))
    fit = fit_of(transcript, heard)
    transcript = fit.marked(transcript)
    segments: list[Segment] = []
    labelled: list[tuple[int, str | None]] = []
    turns = Turns(heard)
    misfit = fit.unmatched | (fit.lags != 0)
    # Where most cues do not fit, the rest may do so by luck.
    scales = np.where(misfit | (misfit.mean() > 0.5), MISFIT_CONFIDENCE, 1.0).tolist()
    for segment, lag, scale in zip(transcript.segments, fit.lags.tolist(), scales, strict=True):
        if segment.start is None or segment.end is None or is_unspoken(segment):
            segments.append(segment)
            continue
        near = turns.around(segment.start, segment.end, lag, scale)
        if segment.speaker is not None:
            labelled.append((len(segments), near.best(segment.start, segment.end)[0]))
            segments.append(segment)
        else:
            segments += split_by_speaker(segment, near) or _split_at_dashes(
                segment, segment.start, segment.end, near
            )
    speakers = _join_labels(transcript, heard, segments, labelled)
    result = attrs.evolve(
        heard,
        recording=transcript.recording,
        segments=tuple(segments),
        speakers=speakers,
        language=transcript.language or heard.language,
        pipeline={**transcript.pipeline, **heard.pipeline},
        extra=transcript.extra,
    )
    return Aligned(result, fit.notices)


def _split_at_dashes(segment: Segment, start: Seconds, end: Seconds, near: NearbyTurns) -> list[Segment]:
    texts = [segment.text] if segment.words else dialogue_parts(segment.text)
    lengths = np.cumsum([0, *(len(text) + 4 for text in texts)])
    edges = (start + (end - start) * lengths / lengths[-1]).round(3).tolist()
    edges[0], edges[-1] = start, end
    speech = [is_speech(text) or not text for text in texts]
    for at in range(1, len(texts)):
        if speech[at - 1] and speech[at] and len(near.ids) > 1:
            edges[at] = _change_point(edges[at - 1], edges[at], edges[at + 1], near)
    parts: list[Segment] = []
    for at, text in enumerate(texts):
        id, confidence = near.best(edges[at], edges[at + 1]) if speech[at] else (None, None)
        part = Segment(edges[at], edges[at + 1], id, text, confidence, segment.words, segment.extra)
        if id is not None and parts and parts[-1].speaker == id:
            # The dash marks two speakers and the diarization one, so it missed the shorter line's.
            if len(text) <= len(parts[-1].text):
                part = attrs.evolve(part, speaker=None, confidence=None)
            else:
                parts[-1] = attrs.evolve(parts[-1], speaker=None, confidence=None)
        parts.append(part)
    return parts


def _change_point(start: Seconds, expected: Seconds, end: Seconds, near: NearbyTurns) -> Seconds:
    """The time that best separates two speakers, drawn towards what the text's length suggests."""
    edges = near.turns.ravel()
    times = np.append(edges[(edges > start) & (edges < end)][:100], expected)
    before = near.seconds(np.stack([np.full_like(times, start), times], axis=1))
    after = near.seconds(np.stack([times, np.full_like(times, end)], axis=1))
    pairs = before[:, :, None] + after[:, None, :]
    pairs[:, np.eye(len(near.ids), dtype=bool)] = 0
    scores = pairs.max(axis=(1, 2)) - 0.4 * np.abs(times - expected)
    return round(float(times[scores.argmax()]), 3)


def _join_labels(
    transcript: Result, diarization: Result, segments: list[Segment], labelled: list[tuple[int, str | None]]
) -> tuple[Speaker, ...]:
    """Keep the transcript's few labels. One that mostly falls on the same unnamed speaker names them."""
    speakers = {speaker.id: speaker for speaker in diarization.speakers}
    same = {name_key(speaker.label): speaker.id for speaker in diarization.speakers if speaker.name}
    pairs = Counter((segments[at].speaker, voice) for at, voice in labelled)
    by_label = Counter(segments[at].speaker for at, _ in labelled)
    by_voice = Counter(voice for _, voice in labelled)
    usual = {
        label: voice
        for (label, voice), count in pairs.items()
        if voice
        and count >= max(2, 0.75 * by_label[label], 0.75 * by_voice[voice])
        and not speakers[voice].name
    }
    ids: dict[str | None, str] = {}
    for speaker in transcript.speakers:
        if voice := same.get(name_key(speaker.label)) or (speaker.name and usual.get(speaker.id)):
            ids[speaker.id] = voice
            if not speakers[voice].name:
                speakers[voice] = attrs.evolve(speaker, id=voice, confidence=LABELLED_CONFIDENCE)
        else:
            speakers.setdefault(speaker.id, speaker)
    for at, _ in labelled:
        own = segments[at]
        words = tuple(attrs.evolve(word, speaker=ids.get(word.speaker, word.speaker)) for word in own.words)
        segments[at] = attrs.evolve(own, speaker=ids.get(own.speaker, own.speaker), words=words)
    return tuple(speakers.values())
