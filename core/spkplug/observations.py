"""The records between audio and labels: analysis, voiceprints, observations and decisions."""

from collections.abc import Mapping

import attrs
import numpy as np

from spkplug.arrays import Array, Floats, Ints, Seconds

UNDECIDED = -1


@attrs.frozen
class SpeakerCount:
    """How many people the user says there are: from `least` to `most`."""

    least: int
    most: int


@attrs.frozen(eq=False)
class Analysis:
    """The costly part of an extractor's work, such as speech activity and embeddings.

    It knows no cast, so it is cached. `speakers` is set afterwards, for `observe` to cluster by.
    """

    duration: Seconds
    arrays: Mapping[str, Array]
    speakers: SpeakerCount | None = None


@attrs.frozen(eq=False)
class Voiceprint:
    """A voice, from `seconds` of speech. `vector` [dimensions] has length 1; like voices lie close.

    `statistics` is anything else that the extractor compares by; pooling adds it up.
    """

    vector: Floats
    seconds: Seconds
    statistics: Floats | None = None


Cast = Mapping[str, Voiceprint]


def _no_links() -> Ints:
    return np.zeros((0, 2), int)


@attrs.frozen(eq=False, kw_only=True)
class Observations:
    """What a labeler sees of one recording: segments, and evidence for each candidate.

    The candidates are the enrolled `names`, then someone else (`other`), then `non_speech`.

    spans          [segments, 2]  start and end in seconds, sorted by start; segments may overlap
    probabilities  [segments, candidates]  calibrated, from each segment alone; a row sums to 1
    decision       [segments]  the candidate that the extractor itself chooses
    evidence       [segments, candidates, features]  each feature means the same for any cast
    vectors        [segments, dimensions]  of length 1; like voices lie close
    groups         [segments]  0, 1, ...: voices told apart with no regard to the cast
    group_confidences  [segments]  the probability that each group is right, if known
    same           [links, 2]  pairs of segments that the extractor takes for one voice
    different      [links, 2]  pairs that it takes for two voices
    """

    names: tuple[str, ...]
    spans: Floats
    probabilities: Floats
    decision: Ints
    evidence: Floats
    vectors: Floats
    groups: Ints
    group_confidences: Floats | None = None
    same: Ints = attrs.field(factory=_no_links)
    different: Ints = attrs.field(factory=_no_links)
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def other(self) -> int:
        return len(self.names)

    @property
    def non_speech(self) -> int:
        return len(self.names) + 1

    @property
    def candidates(self) -> int:
        return len(self.names) + 2

    @property
    def durations(self) -> Floats:
        return self.spans[:, 1] - self.spans[:, 0]

    def paper_vectors(self) -> Floats:
        """[segments, 2 * names + 4]: the SEARN paper's observation vector (its section 3.3)."""
        silent = self.probabilities[:, self.non_speech :]
        decided = np.eye(self.candidates)[self.decision]
        return np.hstack([1 - silent, silent, self.probabilities[:, : self.other], decided])


@attrs.frozen(eq=False)
class Labeling:
    """A candidate for each segment, [segments], and the probability that it is right, [segments].

    While a labeler is at work this is the history: open segments are `UNDECIDED`, at confidence 0.
    """

    labels: Ints
    confidences: Floats


@attrs.frozen(eq=False)
class Example:
    """A training recording. `costs` [segments, candidates] is the seconds of error of each label.

    A row is all zero where the reference does not say.
    """

    observations: Observations
    costs: Floats

    @property
    def known(self) -> Array:
        """[segments]: whether the reference prefers any label."""
        return np.asarray(np.ptp(self.costs, axis=1) > 0)

    @property
    def truth(self) -> Ints:
        """[segments]: the cheapest label, or the extractor's own where the reference does not say."""
        return np.where(self.known, self.costs.argmin(axis=1), self.observations.decision)
