import attrs
import numpy as np
import pytest

from spkplug import UNDECIDED, Labeling
from spkplug.testing import make_example
from spkplug_templates import GroupVotes, TurnTaking, VoiceLinks, VoiceSimilarity

ALL = [VoiceSimilarity(), GroupVotes(), VoiceLinks(), TurnTaking()]
EXAMPLE = make_example(200, noise=0.3)
OPEN = np.arange(0, 200, 2)


def history(labels=EXAMPLE.truth, confidence=1.0):
    decided = np.arange(200) % 2 == 1
    return Labeling(np.where(decided, labels, UNDECIDED), decided * confidence)


@pytest.mark.parametrize("template", ALL)
def test_renumbering_the_cast_only_renumbers_the_features(template):
    renumbered = np.array([2, 0, 1, 3, 4])
    before = template.features(EXAMPLE.observations, history(), OPEN)
    after = template.features(EXAMPLE.observations, history(renumbered[EXAMPLE.truth]), OPEN)
    assert before.any() and after[:, renumbered] == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize("template", ALL)
def test_unsure_decisions_count_for_less(template):
    sure, unsure = (
        np.abs(template.features(EXAMPLE.observations, history(confidence=c), OPEN)).sum() for c in (1, 0.1)
    )
    assert unsure < sure / 2


def test_a_segment_sounds_most_like_its_own_speaker_even_among_strangers():
    cosines, *_ = VoiceSimilarity().similarities(EXAMPLE.observations, history(), OPEN)
    assert (EXAMPLE.truth[OPEN] == EXAMPLE.observations.other).sum() > 10
    assert cosines.argmax(axis=1).tolist() == EXAMPLE.truth[OPEN].tolist()


def test_links_vote_for_the_linked_segments_label():
    seen = attrs.evolve(make_example(3).observations, same=np.array([[0, 1]]), different=np.array([[1, 2]]))
    features = VoiceLinks().features(
        seen, Labeling(np.array([2, UNDECIDED, 0]), np.array([0.5, 0, 1])), np.array([1])
    )
    assert features[0, :3, 1].tolist() == [0, 0, 0.5]
    assert features[0, :3, 2].tolist() == [1, 0, 0]
