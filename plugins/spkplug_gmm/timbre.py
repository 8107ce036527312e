"""The naming paper's gender-dependent models, and its cross log-likelihood ratio."""

import attrs
import numpy as np

from spkplug import Array, Floats, Ints
from spkplug_gmm.features import timbre_features
from spkplug_gmm.identification import mean_log_ratios, own_log_ratios
from spkplug_gmm.mixture import Mixture


@attrs.frozen(eq=False)
class GenderModels:
    """A background model of 192 Gaussians for each gender.

    A voice's statistics are flat: its frames, the sum of their log-likelihood ratios of female to male,
    and then counts and sums [2, components, 1 + dimensions].
    """

    male: Mixture
    female: Mixture

    def statistics(self, table: Array, chosen: Ints) -> Floats:
        """From the frames at the indices `chosen`."""
        features = timbre_features(table[chosen], 0, len(chosen))
        columns = np.column_stack([np.ones(len(features), np.float32), features])
        (male_shares, male), (female_shares, female) = self.male.align(features), self.female.align(features)
        sums = np.ravel([male_shares @ columns, female_shares @ columns])
        return np.concatenate([[len(chosen), (female - male).sum()], sums], dtype=np.float32)

    def female_scores(self, statistics: Floats) -> Floats:
        """[voices]: the log-likelihood ratio a frame, of female to male."""
        return np.asarray(statistics[:, 1] / np.maximum(statistics[:, 0], 1))

    def cross_ratios(self, first: Floats, second: Floats) -> Floats:
        """[first, second]: equation 3's CLR, against the background of the pair's likelier gender."""
        by_gender = []
        for gender, background in enumerate((self.male, self.female)):
            k, j = self._sums(first, gender), self._sums(second, gender)
            by_gender.append(mean_log_ratios(background, k, j) + mean_log_ratios(background, j, k).T)
        female = self.female_scores(first)[:, None] + self.female_scores(second) > 0
        return np.where(female, by_gender[1], by_gender[0])

    def own_ratios(self, statistics: Floats) -> Floats:
        """[voices]: each voice's CLR with itself, which is high for an unusual voice or channel."""
        male = own_log_ratios(self.male, self._sums(statistics, 0))
        female = own_log_ratios(self.female, self._sums(statistics, 1))
        return 2 * np.where(self.female_scores(statistics) > 0, female, male)

    def _sums(self, statistics: Floats, gender: int) -> Floats:
        components, dimensions = self.male.means.shape
        return statistics[:, 2:].reshape(len(statistics), 2, components, 1 + dimensions)[:, gender]
