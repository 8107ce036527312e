"""How much each speaker of a diarization talks in a span of time."""

import attrs
import numpy as np

from spkplug import Floats, Result, Seconds

# Speech this near still counts a little, since recognisers and subtitlers place their edges loosely.
REACH: Seconds = 0.5
NEARBY_WEIGHT = 0.05
TIE_BREAK = 0.05


@attrs.frozen
class NearbyTurns:
    """The few turns around one segment. `owners` [turns, ids] is positive for each turn's speaker."""

    ids: list[str]
    turns: Floats
    owners: Floats
    confidences: Floats

    def overlap(self, spans: Floats) -> Floats:
        """[spans, turns] in seconds."""
        shared = np.minimum(spans[:, 1:], self.turns[:, 1]) - np.maximum(spans[:, :1], self.turns[:, 0])
        return np.asarray(np.maximum(shared, 0) + NEARBY_WEIGHT * np.clip(shared + REACH, 0, REACH))

    def seconds(self, spans: Floats) -> Floats:
        """[spans, ids]: how long each speaker talks in each span."""
        return self.overlap(spans) @ self.owners

    def favouring_short(self) -> "NearbyTurns":
        """Breaks ties: a sentence that lies in two turns at once is more likely the shorter one's."""
        lengths = self.turns[:, 1:] - self.turns[:, :1]
        return attrs.evolve(self, owners=self.owners * (1 - TIE_BREAK * lengths / (1 + lengths)))

    def confidence(self, spans: Floats, speaker: int) -> Floats:
        """The speaker's share of the speech in each span, times the confidence of its turns there."""
        overlap = self.overlap(spans)
        theirs = overlap @ ((self.owners[:, speaker] > 0) * self.confidences)
        # Speech that is only nearby, or that fills little of the span, is weak evidence.
        least = np.maximum(0.3 * (spans[:, 1] - spans[:, 0]), 2 * NEARBY_WEIGHT * REACH)
        return np.asarray(np.round(theirs / np.maximum(overlap.sum(axis=1), least), 3))

    def best(
        self, start: Seconds, end: Seconds, speaker: int | None = None
    ) -> tuple[str | None, float | None]:
        span = np.array([[start, end]])
        seconds = self.seconds(span)[0]
        if not seconds.any():
            return None, None
        speaker = int(seconds.argmax()) if speaker is None else speaker
        return self.ids[speaker], float(self.confidence(span, speaker)[0])


class Turns:
    """A diarization's turns, indexed by time."""

    def __init__(self, diarization: Result) -> None:
        turns = sorted(
            (s.start, s.end, s.speaker, 1.0 if s.confidence is None else s.confidence)
            for s in diarization.segments
            if s.start is not None and s.end is not None and s.speaker is not None
        )
        self.speakers = [turn[2] for turn in turns]
        self.turns = np.array([turn[:2] for turn in turns], float).reshape(-1, 2)
        self.confidences = np.array([turn[3] for turn in turns], float)
        self.starts, self.latest_ends = self.turns[:, 0].copy(), np.maximum.accumulate(self.turns[:, 1])

    def around(self, start: Seconds, end: Seconds, lag: Seconds = 0, scale: float = 1) -> NearbyTurns:
        """On the transcript's clock, which runs `lag` behind the audio's. `scale` lowers confidences."""
        first = int(self.latest_ends.searchsorted(start + lag - REACH))
        last = int(self.starts.searchsorted(end + lag + REACH))
        speakers = self.speakers[first:last]
        ids = list(dict.fromkeys(speakers))
        owners = np.array([[speaker == id for id in ids] for speaker in speakers], float)
        owners = owners.reshape(len(speakers), len(ids))
        return NearbyTurns(ids, self.turns[first:last] - lag, owners, scale * self.confidences[first:last])

    def nearest_speaker(self, time: Seconds) -> str | None:
        distances = np.maximum(self.starts - time, time - self.turns[:, 1])
        return self.speakers[distances.argmin()] if self.speakers else None
