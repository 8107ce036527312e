"""Learn only what a reference really says, when it is partial or coarse."""

import numpy as np

from spkplug import Example, Floats, Observations, Result, covered, example_from, merge_spans

# A longer stretch without labels is taken for one that nobody labelled.
LONGEST_PAUSE = 20.0
# Complete references leave about 3% of clear speech unlabelled, and exact ones label little silence.
MOST_UNLABELLED_SPEECH = 0.12
MOST_LABELLED_SILENCE = 0.2
CLEAR = 0.9


def training_example(observations: Observations, reference: Result, uem: Floats | None = None) -> Example:
    """Costs from the reference, and none for segments on which it cannot be trusted.

    A partial reference omits turns, so its silence does not mean that nobody speaks. A coarse one
    lets turns run over pauses and laughter, so a turn does not mean that somebody does.
    """
    spans, durations = observations.spans, observations.durations
    turns = merge_spans(np.array([turn[:2] for turn in reference.turns()]))
    in_turn = covered(spans, turns)
    labelled = merge_spans(turns, LONGEST_PAUSE) if uem is None else uem
    trusted = covered(spans, labelled) > durations / 2
    silent = observations.decision == observations.non_speech

    clear = trusted & ~silent & (observations.probabilities[:, observations.non_speech] < 1 - CLEAR)
    unlabelled = in_turn < durations / 2
    if durations[clear & unlabelled].sum() > MOST_UNLABELLED_SPEECH * durations[clear].sum():
        trusted &= silent | ~unlabelled

    claimed = covered(turns, labelled).sum()
    heard = covered(merge_spans(spans[trusted & ~silent]), turns).sum()
    if claimed - heard > MOST_LABELLED_SILENCE * claimed:
        trusted &= clear | unlabelled

    return Example(observations, example_from(observations, reference).costs * trusted[:, None])
