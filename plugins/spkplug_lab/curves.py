"""The numbers behind the SEARN paper's Figures 3 and 4."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from spkplug import Registry, Seconds, name_key
from spkplug_lab.corpus import Episode, results_of
from spkplug_lab.folds import Fold
from spkplug_lab.metrics import Errors
from spkplug_lab.systems import System
from spkplug_lab.trials import Scorer, Trial, run_trials
from spkplug_media.workers import Workers

log = logging.getLogger("spkplug")

LABELER = "searn-left-to-right"
TEMPLATES = ("last-labels", "label-pairs", "label-triplets", "label-counts")
HISTORY_SIZES = (0, 1, 2, 4, 6, 8)
CURVE_FOLDS = 3
MOST_SPEAKERS = 12


def learning_curve(
    episodes: Sequence[Episode],
    plan: Sequence[Fold],
    registry: Registry,
    collar: Seconds,
    seed: int,
    workers: Workers,
) -> dict[str, list[float]] | None:
    """The error of the paper's left-to-right system over K, on the episodes it learned and on others."""
    if LABELER not in registry.of_kind("labeler") or not set(TEMPLATES) <= set(registry.of_kind("template")):
        log.warning(f"No learning curve: it needs {LABELER} and the paper's templates.")
        return None
    folds = plan[:CURVE_FOLDS]
    trials = []
    for k in HISTORY_SIZES:
        templates = tuple(registry.find("template", name)(k=k) for name in TEMPLATES if k)
        system = System(LABELER, registry.of_kind("labeler")[LABELER](templates=templates))
        trials += [
            Trial(system, attrs.evolve(fold, test=fold.train + fold.test), oracle=False) for fold in folds
        ]
    outcomes = results_of(run_trials(trials, episodes, seed, workers))
    scorer = Scorer(None, collar)
    rates = [
        [
            sum((scorer.errors(episodes[n], outcome.plain[n]) for n in part), Errors()).ier
            for part in (fold.train, fold.test)
        ]
        for outcome, fold in zip(outcomes, list(folds) * len(HISTORY_SIZES), strict=True)
    ]
    train, test = np.reshape(rates, (len(HISTORY_SIZES), len(folds), 2)).mean(axis=1).round(3).T.tolist()
    return {"k": list(HISTORY_SIZES), "train": train, "test": test}


def who_follows_whom(episodes: Sequence[Episode]) -> dict[str, Any]:
    """`counts[i][j]`: how often `names[j]` takes the floor from `names[i]`, in the references."""
    changes = Counter[tuple[str, str]]()
    for episode in episodes:
        reference = episode.source.reference
        enrolled = {name_key(name): name for name in episode.cast}
        who = {id: enrolled.get(name_key(label), "other") for id, label in reference.labels().items()}
        speakers = [speaker for _, _, speaker in sorted(reference.turns())]
        changes.update((who[first], who[second]) for first, second in pairwise(speakers) if first != second)
    names = [
        name
        for name, _ in Counter(name for pair in changes.elements() for name in pair).most_common(
            MOST_SPEAKERS
        )
    ]
    return {"names": names, "counts": [[changes[first, second] for second in names] for first in names]}
