"""What every labeler must do. Each check takes one that `trained` returned."""

from contextlib import suppress

import attrs
import numpy as np

from spkplug.base.labeler import Labeler
from spkplug.contracts import check_labeling, expect
from spkplug.errors import ModelError
from spkplug.model import Model
from spkplug.observations import Example, Labeling, Observations
from spkplug.testing.expect import alike, expect_repeatable, expect_untouched, reloaded
from spkplug.testing.synthetic import make_example


def _examples() -> list[Example]:
    return [make_example(80, seed=seed) for seed in (1, 2)]


def trained(labeler: Labeler) -> Labeler:
    """Trained afresh on synthetic episodes, since its own weights may suit another extractor."""
    fitted = attrs.evolve(labeler, weights={}).fit(_examples())
    expect(isinstance(fitted, Labeler), "`fit` must return a labeler: `attrs.evolve(self, weights=...)`.")
    return fitted


def _expect_labels(labeler: Labeler, example: Example) -> None:
    check_labeling(labeler.label(example.observations), example.observations)
    if (oracle := labeler.label_with_oracle(example)) is not None:
        check_labeling(oracle, example.observations)


def typical_input(labeler: Labeler) -> None:
    _expect_labels(labeler, make_example(60))


def empty_input(labeler: Labeler) -> None:
    _expect_labels(labeler, make_example(0))


def one_segment(labeler: Labeler) -> None:
    _expect_labels(labeler, make_example(1))


def unseen_cast(labeler: Labeler) -> None:
    """It labels other casts, or raises `ModelError` to say that it learned one."""
    for names in (), ("Dee",), ("Dee", "Eli", "Fay"), ("Ada", "Ben", "Cy", "Dee", "Eli"):
        with suppress(ModelError):
            _expect_labels(labeler, make_example(30, names))


def partial_labels(labeler: Labeler) -> None:
    """It learns from episodes that are empty, unlabelled, or labelled in part."""
    whole = make_example(80)
    examples = [
        make_example(0),
        attrs.evolve(whole, costs=0 * whole.costs),
        attrs.evolve(whole, costs=whole.costs * (np.arange(80) % 20 < 10)[:, None]),
    ]
    _expect_labels(attrs.evolve(labeler, weights={}).fit(examples), whole)


def determinism(labeler: Labeler) -> None:
    expect_repeatable(labeler.label, make_example(60).observations)
    expect(alike(trained(labeler).weights, labeler.weights), "`fit` must draw its randomness from `seed`.")


def untouched_inputs(labeler: Labeler) -> None:
    expect_untouched(labeler.label, make_example(60).observations)
    expect_untouched(type(labeler).fit, labeler, _examples())


def save_and_load(labeler: Labeler) -> None:
    loaded, observations = reloaded(Model(labeler)).component, make_example(60).observations
    expect(
        isinstance(loaded, Labeler) and alike(loaded.label(observations), labeler.label(observations)),
        "A saved model labels differently. Keep all that `fit` learns in `weights`.",
    )


CHECKS = (
    typical_input,
    empty_input,
    one_segment,
    unseen_cast,
    partial_labels,
    determinism,
    untouched_inputs,
    save_and_load,
)


class Decider(Labeler):
    """Carries a template or an extractor through a model file."""

    name = "decider"

    def label(self, observations: Observations) -> Labeling:
        return Labeling(observations.decision, np.ones(len(observations)))
