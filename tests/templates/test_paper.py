import numpy as np
import pytest

from spkplug import Labeling
from spkplug.testing import make_example
from spkplug_templates.paper import (
    MAX_COLUMNS,
    LabelCounts,
    LabelPairs,
    LabelTriplets,
    LastLabels,
    Neighbourhood,
)

OBSERVATIONS = make_example(8).observations  # 5 candidates
HISTORY = Labeling(np.array([3, 0, 0, 2, 1, -1, 4, -1]), np.ones(8))


def active(template, position):
    return np.flatnonzero(template.features(OBSERVATIONS, HISTORY, np.array([position]))).tolist()


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (LastLabels(), [1, 5 + 2, 10 + 0, 15 + 0]),
        (LastLabels(k=1), [1]),
        (LabelPairs(), [1 + 2 * 5, 25 + 2, 50]),
        (LabelTriplets(), [1 + 2 * 5, 125 + 2]),
        (LabelTriplets(k=2), []),
        (Neighbourhood(), [2, 5 + 1, 10 + 4]),
    ],
)
def test_features_of_a_known_history(template, expected):
    assert active(template, 5) == expected


def test_counts():
    assert LabelCounts().features(OBSERVATIONS, HISTORY, np.array([5])).tolist() == [
        [[0.5, 0.25, 0.25, 0, 0]]
    ]


def test_nothing_lies_beyond_the_ends():
    assert active(LastLabels(), 0) == []
    assert active(Neighbourhood(), 7) == [5 + 4]


def test_an_undecided_label_breaks_a_conjunction():
    assert active(LabelPairs(), 7) == [50 + 1 + 2 * 5]


def test_width_is_bounded_for_a_large_cast():
    observations = make_example(8, names=[f"Person {n}" for n in range(100)]).observations
    assert LabelTriplets().features(observations, HISTORY, np.array([5])).shape == (1, 1, 2 * MAX_COLUMNS)
