"""How well a transcript's times fit a diarization, and the spans where both agree on the speaker."""

from collections.abc import Iterator

import attrs
import numpy as np

from spkplug import Array, Floats, Ints, Result, Seconds, Segment
from spkplug.spans import covered, true_runs
from spkplug_align.audio_clock import with_lag
from spkplug_align.dialogue import PAUSE, ends_sentence, is_speech
from spkplug_align.lags import STEP as LAG_STEP
from spkplug_align.lags import find_lags

STEP: Seconds = 0.02
SILENCE, SEVERAL = -1, -2
# A few cues that seem off by less than this are only loosely timed.
SLIGHT_LAG: Seconds = 2.5
# Cues that hold less speech than this belong elsewhere, however few they are.
LEAST_SPEECH = 0.3
SHORTEST_SPAN: Seconds = 0.25


@attrs.frozen
class Fit:
    """For each segment, the seconds to add to reach its speech, and whether it seems to have none."""

    lags: Floats
    unmatched: Array
    notices: tuple[str, ...]

    def marked(self, transcript: Result) -> Result:
        """The transcript with each line's lag on record."""
        segments = map(with_lag, transcript.segments, self.lags.tolist())
        return attrs.evolve(transcript, segments=tuple(segments))


def fit_of(transcript: Result, diarization: Result) -> Fit:
    lags, unmatched = np.zeros(len(transcript.segments)), np.zeros(len(transcript.segments), bool)
    found = [
        (number, *span) for number, segment in enumerate(transcript.segments) for span in _phrases(segment)
    ]
    if not found:
        untimed = transcript.segments and all(segment.start is None for segment in transcript.segments)
        return Fit(
            lags, unmatched, ("The transcript has no times to match with the speech.",) * bool(untimed)
        )
    rows, cues = np.array(found)[:, 0].astype(int), np.array(found, float)[:, 1:]
    voice = _frame_labels(diarization.turns(), _length(diarization), alone=False)[0][
        :: round(LAG_STEP / STEP)
    ]
    lags[rows], unmatched[rows] = find_lags(cues, voice)
    if np.abs(lags).max() < SLIGHT_LAG and np.count_nonzero(lags) < len(lags) / 5:
        lags[:] = 0
    cues += lags[rows, None]
    speech = np.array([turn[:2] for turn in diarization.turns()]).reshape(-1, 2)
    if covered(cues, speech).sum() < LEAST_SPEECH * np.diff(cues).sum():
        lags[:], unmatched[rows] = 0, True
    late = len(set(rows[cues[:, 0] > _length(diarization) + 1].tolist()))
    notices = tuple(_notices(lags, int(unmatched.sum()), late, len(set(rows.tolist()))))
    # A song or a sound lags as the speech before it does.
    before = (rows.searchsorted(np.arange(len(lags)), "right") - 1).clip(0)
    return Fit(lags[rows[before]], unmatched, notices)


def _spoken_span(segment: Segment) -> tuple[Seconds, Seconds] | None:
    """None if it is untimed, a song or a sound."""
    if segment.start is None or segment.end is None or (segment.text and not is_speech(segment.text)):
        return None
    return segment.start, segment.end


def _phrases(segment: Segment) -> list[tuple[Seconds, Seconds]]:
    """Spans that should each hold one voice: a cue, or with word times, what lies between pauses."""
    if not (span := _spoken_span(segment)):
        return []
    phrases: list[tuple[Seconds, Seconds]] = []
    ended = True
    for word in segment.words:
        if word.start is not None and word.end is not None:
            fresh = ended or word.start - phrases[-1][1] > PAUSE or word.start - phrases[-1][0] > 4
            phrases.append((word.start if fresh else phrases.pop()[0], word.end))
            ended = ends_sentence(word.text)
    return [(start, end) for start, end in phrases or [span] if end > start]


def _notices(lags: Floats, unmatched: int, late: int, total: int) -> Iterator[str]:
    if lags.any():
        typical = float(np.median(lags[lags != 0]))
        yield (
            f"The cues do not fit the speech: {np.count_nonzero(lags)} of {total} come about "
            f"{abs(typical):.1f} s {'early' if typical > 0 else 'late'}, as with subtitles from another cut. "
            "Speakers were matched allowing for that; the cues keep their times."
        )
    if unmatched:
        yield (
            f"The cues do not fit the speech: {unmatched} of {total} follow neither its pauses nor its "
            "voices, so their speakers are unreliable. Is the transcript from another cut or recording?"
        )
    if late:
        yield f"The cues do not fit the recording: {late} of {total} start after its end."


def speaker_spans(transcript: Result, heard: Result) -> dict[str, Floats]:
    """[spans, 2] by the transcript's speaker id, where it and the audio agree that one person speaks.

    Only the cluster that overlaps a speaker most counts, so diarization errors stay out of a voiceprint.
    """
    fit = fit_of(transcript, heard)
    turns = []
    for segment, lag, unmatched in zip(transcript.segments, fit.lags.tolist(), fit.unmatched, strict=True):
        if unmatched or not (span := _spoken_span(segment)):
            continue
        if segment.speaker is not None:
            turns.append((span[0] + lag, span[1] + lag, segment.speaker))
        turns += [
            (word.start + lag, word.end + lag, word.speaker)
            for word in segment.words
            if word.start is not None and word.end is not None and word.speaker not in (None, segment.speaker)
            if word.speaker is not None
        ]
    labelled, ids = _frame_labels(turns, _length(heard), alone=True)
    voice = _frame_labels(heard.turns(), _length(heard), alone=True)[0]
    spans = {}
    for number, id in enumerate(ids):
        theirs = (labelled == number) & (voice >= 0)
        if theirs.any():
            runs = true_runs(theirs & (voice == np.bincount(voice[theirs]).argmax())) * STEP
            if len(runs := runs[runs[:, 1] - runs[:, 0] >= SHORTEST_SPAN]):
                spans[id] = runs
    return spans


def _length(diarization: Result) -> Seconds:
    return diarization.duration or max((end for _, end, _ in diarization.turns()), default=0.0)


def _frame_labels(
    turns: list[tuple[Seconds, Seconds, str]], length: Seconds, alone: bool
) -> tuple[Ints, list[str]]:
    """Who speaks in each frame, as an index into the ids. In overlap, `SEVERAL` or the longer turn's."""
    labels = np.full(round(length / STEP) + 1, SILENCE, np.int32)
    numbers: dict[str, int] = {}
    for start, end, speaker in sorted(turns, key=lambda turn: turn[1] - turn[0]):
        number = numbers.setdefault(speaker, len(numbers))
        frames = labels[max(round(start / STEP), 0) : max(round(end / STEP), 0)]
        frames[:] = np.where((frames == SILENCE) | (frames == number), number, SEVERAL) if alone else number
    return labels, list(numbers)
