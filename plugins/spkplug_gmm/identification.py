"""Stage 3: open-set identification by GMM/UBM (Reynolds et al., 2000), from sufficient statistics."""

from collections.abc import Iterator

import attrs
import numpy as np

from spkplug import Array, Floats, Ints
from spkplug.spans import merge_spans
from spkplug_gmm.features import (
    CEPSTRA,
    MFCC,
    PITCH,
    VOICING,
    blocks,
    excerpt,
    identification_features,
    pieces,
    voiced,
)
from spkplug_gmm.mixture import Mixture

RELEVANCE = 16.0
PITCH_MARKS = np.linspace(-1.2, 1.4, 16, dtype=np.float32)

# The columns of a component's statistics. After the count and Table 1's features come the finer
# cepstra, voicing and a histogram of pitch, which only the voice vectors use.
COUNT, TABLE_1 = slice(0, 1), slice(1, 36)
SPECTRAL = slice(1, TABLE_1.stop + CEPSTRA - 11 + 1)
HISTOGRAM = slice(SPECTRAL.stop, SPECTRAL.stop + len(PITCH_MARKS))
# Pauses say nothing of the voice. They count a little, so that a span with no speech still has statistics.
PAUSE_WEIGHT = np.float32(0.01)
# Spans this close are aligned in one go, which is quicker than skipping the gap.
JOINED_FRAMES = 64


def frame_columns(table: Array, start: int, stop: int) -> Floats:
    rows = excerpt(table, start, stop, 0)
    nearness = 1 - np.abs(rows[:, PITCH, None] - PITCH_MARKS) / (PITCH_MARKS[1] - PITCH_MARKS[0])
    return np.column_stack(
        [
            np.ones(len(rows), np.float32),
            identification_features(table, start, stop),
            rows[:, MFCC + 11 :],
            rows[:, VOICING],
            np.maximum(nearness, 0) * voiced(rows)[:, None],
        ]
    )


@attrs.frozen(eq=False)
class Identifier:
    """The universal background model, of 64 Gaussians."""

    background: Mixture

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.background.weights), HISTOGRAM.stop

    def statistics(self, table: Array, voice: Array, bounds: Ints) -> Iterator[Floats]:
        """[spans, components, columns] for `bounds`, a batch at a time, from the frames of `voice`."""
        for first, last in blocks(len(bounds), 128):
            batch = bounds[first:last]
            sums = np.zeros((len(batch), *self.shape), np.float32)
            for start, stop in pieces(merge_spans(batch.astype(float), gap=JOINED_FRAMES).astype(int)):
                columns = frame_columns(table, start, stop)
                shares, _ = self.background.align(columns[:, TABLE_1])
                columns *= np.maximum(voice[start:stop, None], PAUSE_WEIGHT)
                inside = batch.clip(start, stop) - start
                for span in np.flatnonzero(inside[:, 1] > inside[:, 0]):
                    sums[span] += shares[:, slice(*inside[span])] @ columns[slice(*inside[span])]
            yield sums

    def scores(self, segments: Floats, voices: Floats) -> Floats:
        """[segments, voices]: the log-likelihood ratio a frame, of each voice's model to the background."""
        columns = slice(TABLE_1.stop)
        return mean_log_ratios(self.background, segments[..., columns], voices[..., columns])


def residuals(statistics: Floats, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Split counts and sums [..., components, 1 + dimensions] into a common offset and what is left.

    The offset [..., dimensions] is the likeliest shift of all components at once, which is what a
    microphone does to cepstra. Taking it out is cepstral mean subtraction that holds on short spans,
    where the plain mean depends on the words. The rest is in standard deviations.
    """
    counts = statistics[..., COUNT]
    centred = statistics[..., 1:] - counts * means
    offset = (centred / variances).sum(axis=-2) / (counts[..., 0] @ (1 / variances) + 1e-6)
    return offset, (centred - counts * offset[..., None, :]) / np.sqrt(variances)


def mean_log_ratios(background: Mixture, test: Floats, enrolled: Floats) -> Floats:
    """[test, enrolled]: 1/N log p(O | M) / p(O | background), with M's means MAP-adapted to `enrolled`.

    Frames keep the components that the background gave them, so statistics are enough.
    """
    return np.asarray(_test_terms(background, test) @ _model_terms(background, enrolled).T)


def own_log_ratios(background: Mixture, voices: Floats) -> Floats:
    """[voices]: the diagonal of `mean_log_ratios` of the voices against themselves."""
    return np.asarray((_test_terms(background, voices) * _model_terms(background, voices)).sum(axis=1))


def _test_terms(background: Mixture, test: Floats) -> Floats:
    sums, counts = residuals(test, background.means, background.variances)[1], test[..., 0]
    terms = np.hstack([sums.reshape(len(test), background.means.size), counts])
    return np.asarray(terms / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def _model_terms(background: Mixture, enrolled: Floats) -> Floats:
    shifts = residuals(enrolled, background.means, background.variances)[1] / (
        enrolled[..., COUNT] + RELEVANCE
    )
    return np.hstack([shifts.reshape(len(enrolled), background.means.size), -(shifts**2).sum(axis=2) / 2])
