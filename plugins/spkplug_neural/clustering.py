"""Tell a recording's speakers apart, with no regard to any cast."""

from collections.abc import Iterator

import attrs
import numpy as np

from spkplug import Array, Floats, Ints
from spkplug.arrays import sigmoid, softmax, totals, unit
from spkplug_neural.merging import (
    agglomerate,
    merge_features,
    renumbered,
    similarities,
    subclusters,
    tallies_of,
)
from spkplug_neural.scorers import Scorers, logit, stacked
from spkplug_neural.segments import Segments, reliability

# Shorter segments join the clusters that longer ones have found, and found none themselves.
FOUNDING_SECONDS = 0.6
# Clusters this similar are merged without asking the fitted model.
SUBCLUSTER_SIMILARITY = 0.75
# A cluster is no person if it has less speech than this, or if it is unvoiced and this seldom speech.
SCRAP_SECONDS, SELDOM_SPEECH = 1.5, 0.6
# In log-odds: nobody talks over themself.
SELF_OVERLAP_COST = 8.0
REASSIGNMENTS = 2
ALTERNATIVES = 4
# Past this, the smallest clusters are dissolved, since memory grows with segments times clusters.
MOST_CLUSTERS = 1000


@attrs.frozen(eq=False)
class Clusters:
    """A soft clustering of a recording's segments.

    choices     [segments, alternatives]  the clusters that a segment may belong to, likeliest first
    posteriors  [segments, alternatives]  the probability of each
    fits        [segments, alternatives]  the cosine to the centroid of each one's other segments
    sums        [clusters, dimensions]  `Segments.weighted`, added up
    seconds     [clusters]
    narrow      [clusters]  the share of the speech that is narrow-band
    """

    choices: Ints
    posteriors: Floats
    fits: Floats
    sums: Floats
    seconds: Floats
    narrow: Floats

    @property
    def best(self) -> Ints:
        return renumbered(self.choices[:, 0])

    def averaged(self, values: Floats) -> Floats:
        """[clusters, ...] to [segments, ...], by each segment's posteriors."""
        shares = self.posteriors.astype(np.float32).reshape(*self.posteriors.shape, *[1] * (values.ndim - 1))
        return np.asarray(sum(values[choice] * shares[:, n] for n, choice in enumerate(self.choices.T)))


def founders_of(segments: Segments, scorers: Scorers) -> Ints:
    """Scraps, overlapped speech, laughter and music found no speaker. There is always one founder."""
    clear = (
        (segments.seconds >= FOUNDING_SECONDS) & (segments.alone >= 0.5) & (segments.speech(scorers) > 0.5)
    )
    return np.flatnonzero(clear) if clear.any() else np.array([segments.seconds.argmax()])


def cluster_embeddings(segments: Segments, scorers: Scorers, threshold: float) -> tuple[Clusters, Ints]:
    """The speakers, and the subclusters that were merged into them. Needs at least one segment.

    Two clusters merge while the probability that they are one speaker is above `threshold`.
    """

    def one_speaker(members: Ints, scores: Floats) -> Array:
        return sigmoid(scorers.linear("merge", merge_features(segments, members, scores))) > threshold

    members = fine = subclusters(segments, founders_of(segments, scorers), SUBCLUSTER_SIMILARITY)
    for _ in range(2):  # Reassignment purifies the clusters, after which more of them may merge.
        members = reassigned(segments, agglomerate(segments, members, one_speaker), scorers).best
        people = _are_people(segments, members, scorers)
        members = np.where((fine >= 0) & people[members], members, -1)
        members = members if members.max() >= 0 else fine
    return reassigned(segments, renumbered(members), scorers), fine


def _are_people(segments: Segments, members: Ints, scorers: Scorers) -> Array:
    """[clusters]. The one with the most speech always is."""
    speech, whole = (totals(each.seconds, members) for each in (by_speech(segments, scorers), segments))
    voiced = scorers.voiced(unit(totals(segments.weighted, members))) > 0
    return np.asarray(
        (speech >= SCRAP_SECONDS) & (voiced | (speech > SELDOM_SPEECH * whole)) | (speech == speech.max())
    )


def reassigned(segments: Segments, members: Ints, scorers: Scorers) -> Clusters:
    """Every segment goes to its likeliest cluster, and the centroids follow."""
    sizes = np.bincount(members[members >= 0])
    members = renumbered(
        np.where(np.isin(members, np.argsort(-sizes, kind="stable")[:MOST_CLUSTERS]), members, -1)
    )
    speech, votes = by_speech(segments, scorers), (members >= 0).astype(float)
    under, over, shares = segments.overlaps()
    for _ in range(1 + REASSIGNMENTS):
        sums, seconds, fits = centroids(speech, members)
        scores = scorers.linear("assign", assignment_features(speech, members, votes, seconds, fits))
        np.add.at(scores, (under, members[over]), -SELF_OVERLAP_COST * shares * (members[over] >= 0))
        count = min(ALTERNATIVES, len(sums))
        choices = np.argpartition(-scores, count - 1, axis=1)[:, :count]
        choices = np.take_along_axis(choices, np.argsort(-np.take_along_axis(scores, choices, 1), axis=1), 1)
        posteriors = softmax(np.take_along_axis(scores, choices, 1))
        inside = members >= 0
        narrow = totals((speech.seconds * speech.narrow)[inside], members[inside]) / seconds
        clusters = Clusters(choices, posteriors, np.take_along_axis(fits, choices, 1), sums, seconds, narrow)
        members, votes = clusters.best, posteriors[:, 0]
    return clusters


def by_speech(segments: Segments, scorers: Scorers) -> Segments:
    """Each counts as far as it is speech, so that laughter does not draw a centroid towards itself."""
    return attrs.evolve(segments, seconds=segments.seconds * segments.speech(scorers).clip(1e-3))


def centroids(segments: Segments, members: Ints) -> tuple[Floats, Floats, Floats]:
    """Each cluster's sum and seconds, and [segments, clusters]: cosines that leave the segment itself out."""
    inside, weighted = np.flatnonzero(members >= 0), segments.weighted
    own = members[inside]
    sums, seconds = totals(weighted[inside], own), totals(segments.seconds[inside], own).astype(np.float32)
    fits = segments.vectors @ unit(sums).T
    fits[inside, own] = np.einsum("sd,sd->s", segments.vectors[inside], unit(sums[own] - weighted[inside]))
    return sums, seconds, fits


def assignment_features(
    segments: Segments, members: Ints, votes: Floats, seconds: Floats, fits: Floats
) -> Iterator[Floats]:
    """Each is [segments, clusters], for a softmax over the clusters. `votes` is how sure each member is."""
    inside = np.flatnonzero(members >= 0)
    support = np.tile(seconds, (len(segments), 1))
    support[inside, members[inside]] = np.maximum(seconds[members[inside]] - segments.seconds[inside], 0)
    expected = reliability(segments.seconds)[:, None].astype(np.float32) * reliability(support)
    yield fits
    yield expected * fits
    yield expected**2
    yield np.log(support + np.float32(0.1))
    for links in (segments.same, segments.different):
        here, there = np.vstack([links, links[:, ::-1]]).T
        tallies = np.zeros_like(fits)
        np.add.at(tallies, (here, members[there]), votes[there] / np.sqrt(np.bincount(here)[here]))
        yield tallies


def confidence_features(segments: Segments, clusters: Clusters, fine: Clusters) -> Floats:
    """[segments, features], for a segment's cluster being its speaker, and that speaker's main cluster.

    Beside the segment's own fit, they ask whether its subcluster barely belongs to the cluster, and whether
    the cluster is close to a larger one.
    """
    own, best, trust = clusters.choices[:, 0], clusters.best, reliability(segments.seconds)
    seconds = totals(segments.seconds, best)
    larger = seconds[:, None] < seconds
    nearest = (similarities(tallies_of(segments, best)) * larger).max(axis=1).clip(0, 1)[best]
    belonging = np.einsum("sd,sd->s", unit(fine.sums)[fine.choices[:, 0]], unit(clusters.sums)[own])
    belonging /= reliability(fine.seconds)[fine.choices[:, 0]].clip(0.5)
    features = [logit(clusters.posteriors[:, 0]), clusters.fits[:, 0], trust, reliability(seconds)[best]]
    return stacked([*features, nearest**2, belonging.clip(0, 1), segments.narrow])
