"""Learn only what a reference really says, when it is partial or coarse."""

import numpy as np

from spkplug import Example, Floats, Observations, Result
from spkplug.spans import covered, merge_spans
from spkplug_lab.references import example_from

# A longer stretch without labels is taken for one that nobody labelled.
LONGEST_PAUSE = 20.0
# Measured on complete and exact references: up to 10% of clear speech is unlabelled.
# Where turns cover whole subtitles, a third of them is silent.
MOST_UNLABELLED_SPEECH = 0.12
MOST_LABELLED_SILENCE = 0.2
CLEAR = 0.9
# This much of an enrolled voice outside every turn is an omission in any reference, not a noise.
UNMISTAKABLE = 1.0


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
    recognised = observations.probabilities[:, : observations.other].max(axis=1, initial=0) > CLEAR
    trusted &= ~(recognised & unlabelled & (durations - in_turn > UNMISTAKABLE))

    claimed = covered(turns, labelled).sum()
    detected = covered(merge_spans(spans[trusted & ~silent]), turns).sum()
    if claimed - detected > MOST_LABELLED_SILENCE * claimed:
        # Doubtful speech goes whether labelled or not. Keeping one side would teach that side.
        trusted &= clear | (silent & unlabelled)

    return Example(observations, example_from(observations, reference).costs * trusted[:, None])
