"""Speaker embeddings: GMM supervectors, projected by LDA and scored by PLDA."""

import attrs
import numpy as np

from spkplug import Floats
from spkplug.arrays import unit
from spkplug_gmm.identification import COUNT, HISTOGRAM, SPECTRAL, residuals

# Words average out with time, but not mood or distance from the microphone: no span is worth more.
MOST_SECONDS = 30.0


def supervectors(statistics: Floats, means: Floats, variances: Floats) -> Floats:
    """[spans, size]: each component's shift, the common offset, pitch, and the use of the components."""
    counts = statistics[..., COUNT]
    offset, shifts = residuals(statistics[..., : SPECTRAL.stop], means, variances)
    total = counts.sum(axis=1, keepdims=True) + 1e-3
    # Square roots give rare and common components the same noise.
    shifts /= np.sqrt((counts + 1) * total)
    pitch = statistics[..., HISTOGRAM].sum(axis=1)
    pitch /= pitch.sum(axis=1, keepdims=True) + 3
    parts = [shifts.reshape(len(counts), means.size), offset, np.sqrt(pitch), np.sqrt(counts / total)[..., 0]]
    return np.hstack(parts)


@attrs.frozen(eq=False)
class VoiceSpace:
    """The LDA projection, and a diagonal PLDA model: an embedding is a person, plus a recording, plus noise.

    `means` and `variances` [components, columns] describe the spectral columns of the statistics.
    `person`, `recording` and `noise` [dimensions] are variances; that of noise is for one second of speech.
    """

    means: Floats
    variances: Floats
    projection: Floats
    centre: Floats
    person: Floats
    recording: Floats
    noise: Floats

    def vectors(self, statistics: Floats) -> Floats:
        """[spans, dimensions], of length 1."""
        return unit(supervectors(statistics, self.means, self.variances) @ self.projection - self.centre)

    def points(self, vectors: Floats, seconds: Floats) -> tuple[Floats, Floats]:
        """Vectors at the length that the model expects, and the variance that it expects of each entry.

        Audio unlike the training set lies far out, where any two voices would seem a rare match.
        """
        spread = self.person + self.recording + self.noise / effective_seconds(seconds)[:, None]
        length = np.sqrt((vectors**2 / spread).mean(axis=1, keepdims=True))
        return vectors / np.maximum(length, 1e-9), spread

    def ratios(self, first: "Voices", second: "Voices", same_recording: bool = False) -> Floats:
        """[first, second]: log-likelihood ratios of one person against two."""
        shared = self.person + self.recording * same_recording
        points, spread = self.points(first.vectors, first.seconds)
        # Given the first voice, the second is Gaussian about a shrunken copy of it.
        expected, explained = points * shared / spread, shared**2 / spread
        others, other_spread = self.points(second.vectors, second.seconds)
        alone = (others**2 / other_spread + np.log(other_spread)).sum(axis=1)
        ratios = np.zeros((len(points), len(others)))
        for column in range(len(others)):
            doubt = other_spread[column] - explained
            ratios[:, column] = ((others[column] - expected) ** 2 / doubt + np.log(doubt)).sum(axis=1)
        return np.asarray((alone - ratios) / 2)


@attrs.frozen(eq=False)
class Voices:
    """`vectors` [voices, dimensions], each from `seconds` [voices] of speech."""

    vectors: Floats
    seconds: Floats


def effective_seconds(seconds: Floats) -> Floats:
    """The seconds of independent evidence in that much speech."""
    return np.asarray(1 / (1 / (seconds + 0.05) + 1 / MOST_SECONDS), np.float32)
