"""Give the words of a transcript the speakers that were heard in the audio."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import attrs
import numpy as np

from spkplug import Floats, Result, Seconds, Segment, Speaker, Word, name_key
from spkplug_align.dialogue import PAUSE, dialogue_parts, ends_sentence, is_speech
from spkplug_align.fit import fit_of
from spkplug_align.lags import traced_back

# Speech this near still counts a little, since recognisers and subtitlers place their edges loosely.
REACH: Seconds = 0.5
NEARBY_WEIGHT = 0.05
# The seconds of speech that must favour a change of speaker between two words. Cheap changes split off
# a sentence's first or last word whenever its time is a little wrong; dear ones miss short replies.
CHANGE_IN_SENTENCE: Seconds = 0.45
CHANGE_AT_BREAK: Seconds = 0.08
# Scales the confidence of cues that do not fit where they are, even if they seem to fit elsewhere.
MISFIT_TRUST = 0.5
# A label is certain of its own cue, but not that the rest of the voice is the same person.
LABELLED_VOICE = 0.95


@attrs.frozen
class Aligned:
    """The transcript with the audio's speakers, and what to tell the user about the fit."""

    result: Result
    notices: tuple[str, ...] = ()


def is_diarized(transcript: Result) -> bool:
    """Whether most of the speech has a speaker. Subtitles with the odd `JOE:` do not count."""
    speech = [segment for segment in transcript.segments if not segment.text or is_speech(segment.text)]
    return 2 * sum(segment.speaker is not None for segment in speech) > len(speech)


def assign_speakers(transcript: Result, heard: Result) -> Aligned:
    """`heard` holds the audio's turns. A cue is split only at its words' times or its dialogue dashes."""
    if not transcript.segments:
        return Aligned(heard, ("The transcript holds no words.",) * bool(heard.segments))
    fit = fit_of(transcript, heard)
    segments: list[Segment] = []
    labelled: list[tuple[int, str | None]] = []
    voices = _Voices(heard)
    misfit = fit.lost | (fit.lags != 0)
    # Where most cues do not fit, the rest may do so by luck.
    trusts = np.where(misfit | (misfit.mean() > 0.5), MISFIT_TRUST, 1.0).tolist()
    for segment, lag, trust in zip(transcript.segments, fit.lags.tolist(), trusts, strict=True):
        if segment.start is None or segment.end is None:
            segments.append(segment)
            continue
        near = voices.around(segment.start, segment.end, lag, trust)
        if segment.speaker is not None:
            labelled.append((len(segments), near.best(segment.start, segment.end)[0]))
            segments.append(segment)
        else:
            segments += _by_words(segment, near) or _by_dashes(segment, segment.start, segment.end, near)
    speakers = _join_labels(transcript, heard, segments, labelled)
    result = attrs.evolve(
        heard,
        recording=transcript.recording,
        segments=tuple(segments),
        speakers=speakers,
        extra=transcript.extra,
    )
    return Aligned(result, fit.notices)


@attrs.frozen
class _Near:
    """The few turns around one segment. `owners` is [turns, ids], true where the turn is that voice's."""

    ids: list[str]
    turns: Floats
    owners: Floats
    confidences: Floats

    def overlap(self, spans: Floats) -> Floats:
        """[spans, turns] in seconds."""
        shared = np.minimum(spans[:, 1:], self.turns[:, 1]) - np.maximum(spans[:, :1], self.turns[:, 0])
        return np.asarray(np.maximum(shared, 0) + NEARBY_WEIGHT * np.clip(shared + REACH, 0, REACH))

    def seconds(self, spans: Floats) -> Floats:
        """[spans, ids]"""
        return self.overlap(spans) @ self.owners

    def confidence(self, spans: Floats, voice: int) -> Floats:
        """The voice's share of the speech in each span, times the confidence of its turns there."""
        overlap = self.overlap(spans)
        theirs = overlap @ (self.owners[:, voice] * self.confidences)
        # Speech that is only nearby, or that fills little of the span, is weak evidence.
        least = np.maximum(0.3 * (spans[:, 1] - spans[:, 0]), 2 * NEARBY_WEIGHT * REACH)
        return np.asarray(np.round(theirs / np.maximum(overlap.sum(axis=1), least), 3))

    def best(self, start: Seconds, end: Seconds, voice: int | None = None) -> tuple[str | None, float | None]:
        span = np.array([[start, end]])
        heard = self.seconds(span)[0]
        if not heard.any():
            return None, None
        voice = int(heard.argmax()) if voice is None else voice
        return self.ids[voice], float(self.confidence(span, voice)[0])


class _Voices:
    def __init__(self, heard: Result) -> None:
        turns = sorted(
            (s.start, s.end, s.speaker, 1.0 if s.confidence is None else s.confidence)
            for s in heard.segments
            if s.start is not None and s.end is not None and s.speaker is not None
        )
        self.speakers = [turn[2] for turn in turns]
        self.turns = np.array([turn[:2] for turn in turns], float).reshape(-1, 2)
        self.confidences = np.array([turn[3] for turn in turns], float)
        self.starts, self.latest_ends = self.turns[:, 0].copy(), np.maximum.accumulate(self.turns[:, 1])

    def around(self, start: Seconds, end: Seconds, lag: Seconds, trust: float) -> _Near:
        """On the transcript's clock, which runs `lag` behind the audio's."""
        first = int(self.latest_ends.searchsorted(start + lag - REACH))
        last = int(self.starts.searchsorted(end + lag + REACH))
        speakers = self.speakers[first:last]
        ids = list(dict.fromkeys(speakers))
        owners = np.array([[speaker == id for id in ids] for speaker in speakers], float)
        owners = owners.reshape(len(speakers), len(ids))
        return _Near(ids, self.turns[first:last] - lag, owners, trust * self.confidences[first:last])


def _by_words(segment: Segment, near: _Near) -> list[Segment]:
    words = segment.words
    if not near.ids or not is_speech(segment.text) or all(word.start is None for word in words):
        return []
    spans = _word_spans(segment)
    heard = near.seconds(spans)
    if not heard.any():
        return []
    starts = _offsets(segment.text, words)
    path = _best_path(heard, _change_costs(words, spans, starts))
    parts: list[Segment] = []
    for voice, run in groupby(range(len(words)), path.__getitem__):
        first, *_, last = [*run] * 2
        is_last = last == len(words) - 1
        start = float(spans[first, 0]) if first else segment.start
        end = segment.end if is_last else float(spans[last, 1])
        id, confidence = near.best(spans[first, 0], spans[last, 1], voice)
        sure = near.confidence(spans[first : last + 1], voice).tolist()
        said = tuple(
            Word(word.text, word.start, word.end, id, {**word.extra, "confidence": value})
            for word, value in zip(words[first : last + 1], sure, strict=True)
        )
        text = segment.text[starts[first] if first else 0 : None if is_last else starts[last + 1]].strip()
        parts.append(Segment(start, end, id, text, confidence, said, segment.extra))
    return parts


def _word_spans(segment: Segment) -> Floats:
    """In order and inside the segment. Words without times, such as numerals, share the gap they are in."""
    edges = [segment.start, *(time for word in segment.words for time in (word.start, word.end)), segment.end]
    times = np.array(edges, float)
    known = np.flatnonzero(~np.isnan(times))
    times = np.interp(np.arange(len(times)), known, times[known])
    return np.maximum.accumulate(times.clip(times[0], times[-1]))[1:-1].reshape(-1, 2)


def _offsets(text: str, words: Sequence[Word]) -> list[int | None]:
    """Where each word starts in the text, with any quote or dash before it; None if it is spelt otherwise."""
    offsets: list[int | None] = []
    at = 0
    for word in words:
        found = text.find(word.text, at, at + len(word.text) + 40) if word.text else -1
        space = text.find(" ", at, max(found, 0))
        opening = space >= 0 and not any(map(str.isalnum, text[space:found]))
        offsets.append(None if found < 0 else space if opening else found)
        at = at if found < 0 else found + len(word.text)
    return offsets


def _change_costs(words: Sequence[Word], spans: Floats, starts: Sequence[int | None]) -> Floats:
    ended = np.array([ends_sentence(word.text) for word in words[:-1]], bool)
    costs = np.where(ended | (spans[1:, 0] - spans[:-1, 1] > PAUSE), CHANGE_AT_BREAK, CHANGE_IN_SENTENCE)
    return np.where([start is None for start in starts[1:]], np.inf, costs)


def _best_path(heard: Floats, costs: Floats) -> list[int]:
    """The voice for each word that explains most speech, less the cost of each change (Viterbi)."""
    voices = np.arange(heard.shape[1])
    if len(set(favourites := heard.argmax(axis=1).tolist())) == 1:
        return list(favourites)
    totals, back = heard[0], []
    for row, cost in zip(heard[1:], costs, strict=True):
        changed = totals.max() - cost
        back.append(np.where(changed > totals, totals.argmax(), voices))
        totals = np.maximum(totals, changed) + row
    return traced_back(totals, back)


def _by_dashes(segment: Segment, start: Seconds, end: Seconds, near: _Near) -> list[Segment]:
    texts = [segment.text] if segment.words else dialogue_parts(segment.text)
    lengths = np.cumsum([0, *(len(text) + 4 for text in texts)])
    edges = (start + (end - start) * lengths / lengths[-1]).round(3).tolist()
    edges[0], edges[-1] = start, end
    speech = [is_speech(text) or not text for text in texts]
    for at in range(1, len(texts)):
        if speech[at - 1] and speech[at] and len(near.ids) > 1:
            edges[at] = _change(edges[at - 1], edges[at], edges[at + 1], near)
    parts: list[Segment] = []
    for at, text in enumerate(texts):
        id, confidence = near.best(edges[at], edges[at + 1]) if speech[at] else (None, None)
        part = Segment(edges[at], edges[at + 1], id, text, confidence, segment.words, segment.extra)
        if id is not None and parts and parts[-1].speaker == id:
            # The dash says two people, the audio one: it missed the shorter line's.
            if len(text) <= len(parts[-1].text):
                part = attrs.evolve(part, speaker=None, confidence=None)
            else:
                parts[-1] = attrs.evolve(parts[-1], speaker=None, confidence=None)
        parts.append(part)
    return parts


def _change(start: Seconds, expected: Seconds, end: Seconds, near: _Near) -> Seconds:
    """The time that best parts two voices; of equals, the nearest to what the text's length says."""
    edges = near.turns.ravel()
    times = np.append(edges[(edges > start) & (edges < end)][:100], expected)
    before = near.seconds(np.stack([np.full_like(times, start), times], axis=1))
    after = near.seconds(np.stack([times, np.full_like(times, end)], axis=1))
    pairs = before[:, :, None] + after[:, None, :]
    pairs[:, np.eye(len(near.ids), dtype=bool)] = 0
    scores = pairs.max(axis=(1, 2)) - 0.4 * np.abs(times - expected)
    return round(float(times[scores.argmax()]), 3)


def _join_labels(
    transcript: Result, heard: Result, segments: list[Segment], labelled: list[tuple[int, str | None]]
) -> tuple[Speaker, ...]:
    """A transcript's few labels stay, and one that keeps falling on the same nameless voice names it."""
    speakers = {speaker.id: speaker for speaker in heard.speakers}
    same = {name_key(speaker.label): speaker.id for speaker in heard.speakers if speaker.name}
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
                speakers[voice] = attrs.evolve(speaker, id=voice, confidence=LABELLED_VOICE)
        else:
            speakers.setdefault(speaker.id, speaker)
    for at, _ in labelled:
        own = segments[at]
        words = tuple(attrs.evolve(word, speaker=ids.get(word.speaker, word.speaker)) for word in own.words)
        segments[at] = attrs.evolve(own, speaker=ids.get(own.speaker, own.speaker), words=words)
    return tuple(speakers.values())
