"""Gaussian mixtures with diagonal covariances."""

from functools import cached_property

import attrs
import numpy as np

from spkplug import Floats

# Smaller shares would become denormal numbers, which slow every later product many times over.
LOWEST_LOG_SHARE = np.float32(-30)


@attrs.frozen(eq=False, slots=False)
class Mixture:
    """`weights` [components]; `means` and `variances` [components, dimensions]."""

    weights: Floats
    means: Floats
    variances: Floats

    @cached_property
    def coefficients(self) -> Floats:
        """[components, 1 + 2 * dimensions]: each log density is linear in `powers` of a frame."""
        scaled = self.means / self.variances
        spread = (np.log(2 * np.pi * self.variances) + self.means * scaled).sum(axis=1)
        columns = [np.log(self.weights) - spread / 2, scaled, -0.5 / self.variances]
        return np.column_stack(columns).astype(np.float32)

    def align(self, features: Floats) -> tuple[Floats, Floats]:
        """Each component's share of each frame [components, frames], and the log-likelihoods [frames]."""
        shares, totals, peaks = self._unscaled_shares(features)
        shares /= totals
        return shares, np.log(totals) + peaks

    def log_likelihood(self, features: Floats) -> Floats:
        _, totals, peaks = self._unscaled_shares(features)
        return np.asarray(np.log(totals) + peaks)

    def statistics(self, features: Floats) -> Floats:
        """[components, 1 + 2 * dimensions]: counts, sums and sums of squares. They add up over frames."""
        return self.align(features)[0] @ powers(features)

    def adapted(self, statistics: Floats, relevance: float) -> "Mixture":
        """MAP adaptation (Reynolds et al., 2000): each component counts as `relevance` frames."""
        prior = powers(self.means)
        prior[:, -self.means.shape[1] :] += self.variances
        posterior = statistics + relevance * prior
        means, squares = np.hsplit(posterior[:, 1:] / posterior[:, :1], 2)
        counts = statistics[:, 0] + relevance * len(self.weights) * self.weights
        return Mixture(counts / counts.sum(), means, np.maximum(squares - means**2, 0.1 * self.variances))

    def _unscaled_shares(self, features: Floats) -> tuple[Floats, Floats, Floats]:
        scores = self.coefficients @ powers(features).T
        peaks = scores.max(axis=0)
        scores -= peaks
        np.exp(np.maximum(scores, LOWEST_LOG_SHARE, out=scores), out=scores)
        return scores, scores.sum(axis=0), peaks


def powers(features: Floats) -> Floats:
    """[frames, 1 + 2 * dimensions]: one, the features, and their squares."""
    return np.hstack([np.ones((len(features), 1), np.float32), features, features * features])
