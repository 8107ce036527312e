"""What every history template must do."""

from collections.abc import Sequence

import numpy as np

from spkplug.arrays import Floats, Ints
from spkplug.base.labeler import HistoryTemplate, Labeler
from spkplug.contracts import check_array, expect
from spkplug.model import Model
from spkplug.observations import UNDECIDED, Labeling, Observations
from spkplug.testing.expect import alike, expect_repeatable, expect_untouched, reloaded
from spkplug.testing.labelers import Decider
from spkplug.testing.synthetic import NAMES, make_example

State = tuple[Observations, Labeling, Ints]


def _midway(segments: int = 60, names: Sequence[str] = NAMES, open_every: int = 3) -> State:
    """Observations, a history with some segments still open, and their positions."""
    example = make_example(segments, names)
    is_open = np.arange(segments) % open_every == 0
    history = Labeling(np.where(is_open, UNDECIDED, example.truth), np.where(is_open, 0, 0.9))
    return example.observations, history, np.flatnonzero(is_open)


def _features(template: HistoryTemplate, state: State, width: int | None = None) -> Floats:
    observations, _, positions = state
    features = template.features(*state)
    shared = template.per_label and np.shape(features)[1:2] == (1,)
    check_array("features", features, (len(positions), 1 if shared else observations.candidates, width))
    return features


def _width(template: HistoryTemplate) -> int:
    return int(_features(template, _midway()).shape[2])


def typical_input(template: HistoryTemplate) -> None:
    """The width is the same midway and before the first decision."""
    _features(template, _midway(open_every=1), _width(template))


def empty_input(template: HistoryTemplate) -> None:
    _features(template, _midway(0), _width(template))


def one_segment(template: HistoryTemplate) -> None:
    _features(template, _midway(1), _width(template))


def unseen_cast(template: HistoryTemplate) -> None:
    for names in (), ("Dee", "Eli", "Fay", "Gus", "Hal"):
        width = _features(template, _midway(names=names)).shape[2]
        expect(
            template.per_label or width == _width(template),
            "The number of features depends on the cast. Make it fixed, or set `per_label = True`.",
        )


def honest_reach(template: HistoryTemplate) -> None:
    """Decisions beyond `reach` change nothing; otherwise decoding would use stale features."""
    if (reach := template.reach) is None:
        return
    expect(isinstance(reach, int) and reach >= 0, "`reach` must be None or a whole number.")
    observations, history, positions = _midway(60 + 4 * reach, open_every=7)
    for position in positions[:, None]:
        far = np.abs(np.arange(len(observations)) - position) > reach
        near = Labeling(np.where(far, UNDECIDED, history.labels), history.confidences * ~far)
        expect(
            alike(*(template.features(observations, each, position) for each in (history, near))),
            f"`features` looks further than `reach` ({reach}). Raise it, or return None.",
        )


def determinism(template: HistoryTemplate) -> None:
    observations, history, positions = state = _midway()
    expect_repeatable(template.features, *state)
    expect(
        alike(template.features(observations, history, positions[3:5]), template.features(*state)[3:5]),
        "A segment's features must not depend on which other positions are asked for.",
    )


def untouched_inputs(template: HistoryTemplate) -> None:
    expect_untouched(template.features, *_midway())


def save_and_load(template: HistoryTemplate) -> None:
    loaded = reloaded(Model(Decider(templates=(template,)))).component
    expect(
        isinstance(loaded, Labeler)
        and alike(loaded.templates[0].features(*_midway()), template.features(*_midway())),
        "A saved template gives other features. Declare its settings with `option`.",
    )


CHECKS = (
    typical_input,
    empty_input,
    one_segment,
    unseen_cast,
    honest_reach,
    determinism,
    untouched_inputs,
    save_and_load,
)
