"""Made-up embeddings, as noisy as real ones of their length."""

import numpy as np
import pytest

from spkplug.arrays import unit
from spkplug_edits.reassigning import reassigned, reliability
from spkplug_edits.units import Units

DIMENSIONS = 192


def after_moving_the_first(people, seed):
    """All the units have one speaker, until the user gives the first, a short one, to a new speaker."""
    random, count = np.random.default_rng(seed), len(people)
    voices = unit(random.normal(size=(max(people) + 1, DIMENSIONS)) + 0.7 * random.normal(size=DIMENSIONS))
    seconds = np.r_[1.2, random.uniform(1, 3, count - 1)]
    trust = reliability(seconds)[:, None]
    vectors = unit(
        trust * voices[people] + np.sqrt(1 - trust**2) * unit(random.normal(size=(count, DIMENSIONS)))
    )
    spans, moved = (
        np.column_stack([np.zeros(count), seconds]) + 4 * np.arange(count)[:, None],
        np.arange(count) == 0,
    )
    labels, sure = moved.astype(int), np.full(count, 0.99)
    units = Units(["old", "new"], spans, vectors, np.arange(count), labels, moved, sure, np.eye(2)[labels])
    return reassigned(units, moved, 0)[0].tolist()


@pytest.mark.parametrize("seed", range(10))
def test_one_short_line_parts_two_merged_people(seed):
    people = [1, 0, 0] * 15
    assert after_moving_the_first(people, seed) == people


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("noises", [[], [1, 2, 3]])
def test_a_typical_line_does_not_take_its_voice_along(seed, noises):
    assert sum(after_moving_the_first([0] * 60 + noises, seed)) <= 6
