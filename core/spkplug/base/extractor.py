"""From audio to observations."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

import attrs
import numpy as np

from spkplug.arrays import Floats, Ints, sigmoid, unit
from spkplug.base.component import Component
from spkplug.observations import Analysis, Cast, Observations, Voiceprint
from spkplug.spans import merge_spans

MOST_CARRIED = 1.2  # The log-odds that the stronger of two scores may add to the weaker.


@attrs.frozen(kw_only=True, slots=False)
class Extractor(Component):
    """Override `analyze`, `voiceprint`, `compare` and `observe`; the other methods are optional.

    With `thread_safe`, several threads may call its methods at once, which makes enrolment quicker.
    `evidence_names` names the columns of `Observations.evidence`, so that a model can refuse others.
    """

    kind = "extractor"
    thread_safe: ClassVar[bool] = False
    evidence_names: ClassVar[tuple[str, ...]] = ()

    @property
    def family(self) -> str:
        """The name of the extractor whose shipped labelers serve this one, such as its parent class."""
        return self.name

    @abstractmethod
    def analyze(self, audio: Iterable[Floats], threads: int = 1) -> Analysis:
        """Do the costly work on a stream of mono float32 chunks, of any lengths, at `SAMPLE_RATE`.

        The outcome must not depend on `threads`, the number of cores to use.
        """

    @abstractmethod
    def voiceprint(self, analysis: Analysis, spans: Floats | None = None) -> Voiceprint | None:
        """The voice in `spans` [spans, 2], or in a whole enrolment clip. None if nobody speaks."""

    @abstractmethod
    def compare(self, first: Sequence[Voiceprint], second: Sequence[Voiceprint]) -> Floats:
        """[first, second]: calibrated log-likelihood ratios of one person against two.

        The two sides come from different recordings.
        """

    @abstractmethod
    def observe(self, analysis: Analysis, cast: Cast, spans: Floats | None = None) -> Observations:
        """Segments and their evidence. Given `spans`, sorted by start, those are the segments.

        The names keep the cast's order. From a large cast, those who are clearly absent may be left out.
        """

    def pool(self, voiceprints: Sequence[Voiceprint]) -> Voiceprint:
        """One voiceprint from several of the same person."""
        seconds = np.array([voice.seconds for voice in voiceprints])
        vector = unit(seconds @ np.array([voice.vector for voice in voiceprints])).astype(np.float32)
        statistics = [voice.statistics for voice in voiceprints if voice.statistics is not None]
        return Voiceprint(vector, float(seconds.sum()), np.sum(statistics, axis=0) if statistics else None)

    def turns(self, analysis: Analysis, observations: Observations, speakers: Ints) -> dict[int, Floats]:
        """Each speaker's final spans, given a speaker number for each segment (-1: not speech).

        This is the place to move boundaries, now that the labels are known.
        """
        present = np.unique(speakers[speakers >= 0]).tolist()
        return {speaker: merge_spans(observations.spans[speakers == speaker]) for speaker in present}

    def female_probability(self, voiceprint: Voiceprint) -> float | None:
        """Soft evidence for naming, never written out. None where the extractor cannot tell."""
        return None

    def name_confidence(self, by_voice: float, by_labeler: float) -> float:
        """The probability that an enrolled name is right, from two log-odds.

        One is the whole voice's match to the clips, and the other the labeler's own confidence. Both
        rest on the same audio, so they are averaged, not added, and one cannot carry the other.
        """
        return float(sigmoid(min((by_voice + by_labeler) / 2, min(by_voice, by_labeler) + MOST_CARRIED)))
