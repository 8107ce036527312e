"""Fine-tune a shipped model, and measure on held-out labels whether that helped."""

import logging
from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np

from spkplug import Array, Example, Floats, Ints, Labeler
from spkplug.contracts import checked_labeling
from spkplug_lab.corpus import results_of
from spkplug_lab.trials import WORTH_WORKERS
from spkplug_media.workers import Workers

log = logging.getLogger("spkplug")

FOLDS = 3
# Errors come in bursts, so the evidence for a gain is counted in blocks of this many segments.
BLOCK = 50
FEWEST_BLOCKS = 4
# The gain must be this many standard errors, and this share of the error. Later episodes differ from
# the labelled ones by more than those differ among themselves, so a small gain does not carry over.
MARGIN = 2.0
LEAST_GAIN = 0.2
# What the shipped model's own labels may weigh, as a share of the user's.
MOST_FILLED = 0.5


def fine_tune(
    labeler: Labeler,
    shipped: Labeler,
    examples: Sequence[Example],
    seed: int = 0,
    workers: Workers | None = None,
) -> Labeler:
    """`labeler` fitted to the examples if that clearly beats `shipped` on held-out data; else `shipped`.

    A labeler with other templates than the shipped ones is always fitted, since the user asked for those.
    """
    examples, workers = [example for example in examples if example.known.any()], workers or Workers()
    usual = [_labels(shipped, example) for example in examples]
    count, parts = sum(example.known.sum() for example in examples), _parts(examples)
    examples = _filled(examples, usual)
    before = _losses(examples, usual)

    def held_out_losses(each: Labeler) -> Floats:
        return _losses(examples, _held_out(each, examples, parts, seed, workers))

    if asked := " and ".join(each.name for each in labeler.templates if each not in shipped.templates):
        if count < FOLDS:
            log.warning(
                f"Training with {asked}. There are too few labelled segments to tell whether it helps."
            )
        else:
            without = held_out_losses(attrs.evolve(labeler, templates=shipped.templates))
            log.warning(_template_report(asked, held_out_losses(labeler), without, before))
        return fitted(labeler, [examples], seed, workers)[0]
    if count < FEWEST_BLOCKS * BLOCK:
        verdict = f"{count} labelled segments are too few to show a gain over the shipped model"
    else:
        after = held_out_losses(labeler)
        figures = f"{after.sum():.0f} s of held-out speech is wrong, against {before.sum():.0f} s"
        if _is_clear_gain(before, after, np.concatenate(parts)):
            log.info(f"Training beats the shipped model: {figures}.")
            return fitted(labeler, [examples], seed, workers)[0]
        verdict = f"Training does not clearly beat the shipped model ({figures})"
    log.warning(f"{verdict}, so its weights are kept. Label more episodes, or give --from-scratch.")
    return attrs.evolve(labeler, weights=shipped.weights)


def _template_report(name: str, with_it: Floats, without: Floats, shipped: Floats) -> str:
    """Whether a template helped, from the held-out `_losses` of three models."""
    gains = (without - with_it).sum(axis=1)
    verdict = "helped" if _is_significant(gains) else "did harm" if _is_significant(-gains) else None
    return (
        f"Training with {name} {verdict or 'made no clear difference'}: {with_it.sum():.1f} s of held-out "
        f"speech is wrong, against {without.sum():.1f} s after training with the usual templates, and "
        f"{shipped.sum():.1f} s with the shipped model. The new model has trained weights for {name}."
    )


def fitted(
    labeler: Labeler, corpora: Sequence[Sequence[Example]], seed: int, workers: Workers
) -> list[Labeler]:
    """One fit for each list of examples."""
    heavy = sum(len(example.costs) for example in corpora[0]) > WORTH_WORKERS
    jobs = [_Fit(labeler, [example for example in examples if example.known.any()]) for examples in corpora]
    return results_of(workers.map(partial(_fit, seed), jobs, "Training", heavy))


@attrs.frozen
class _Fit:
    labeler: Labeler
    examples: Sequence[Example]

    def __str__(self) -> str:
        return f"The labeler {self.labeler.name}"


def _fit(seed: int, job: _Fit, threads: int) -> Labeler:
    return job.labeler.fit(job.examples, seed)


def _labels(labeler: Labeler, example: Example) -> Ints:
    return checked_labeling(labeler, example.observations).labels


def _filled(examples: Sequence[Example], usual: Sequence[Ints]) -> list[Example]:
    """Where the reference does not say, the shipped model's label stands, so that it cannot drift there."""
    labelled = sum(each.observations.durations[each.known].sum() for each in examples)
    unlabelled = [each.observations.durations * ~each.known for each in examples]
    weight = min(MOST_FILLED * labelled / max(sum(map(np.sum, unlabelled)), 1), 1)
    return [
        attrs.evolve(
            each, costs=each.costs + weight * seconds[:, None] * (1 - np.eye(each.costs.shape[1])[labels])
        )
        for each, seconds, labels in zip(examples, unlabelled, usual, strict=True)
    ]


def _parts(examples: Sequence[Example]) -> list[Ints]:
    """Each segment's fold. Whole episodes are held out, or stretches if there is only one."""
    if len(examples) > 1:
        return [np.full(len(each.costs), number % FOLDS) for number, each in enumerate(examples)]
    known = examples[0].known
    return [np.maximum(np.cumsum(known) - 1, 0) * FOLDS // known.sum()]


def _held_out(
    labeler: Labeler, examples: Sequence[Example], parts: Sequence[Ints], seed: int, workers: Workers
) -> list[Ints]:
    """Each segment's label under a fit that never saw its costs."""

    def only(example: Example, kept: Array) -> Example:
        return attrs.evolve(example, costs=example.costs * kept[:, None])

    pairs = list(zip(examples, parts, strict=True))
    corpora = [
        [only(each, part != fold) for each, part in pairs] for fold in np.unique(np.concatenate(parts))
    ]
    fits = fitted(labeler, corpora, seed, workers)
    return [
        np.sum([_labels(fits[fold], each) * (part == fold) for fold in np.unique(part)], axis=0)
        for each, part in pairs
    ]


def _losses(examples: Sequence[Example], labelings: Sequence[Ints]) -> Floats:
    """[segments, 2]: avoidable seconds of error, from naming a stranger and from all else."""
    rows = []
    for example, labels in zip(examples, labelings, strict=True):
        loss = example.costs[np.arange(len(labels)), labels] - example.costs.min(axis=1)
        named = (example.truth == example.observations.other) & (labels < example.observations.other)
        rows.append(np.column_stack([loss * named, loss * ~named]))
    return np.vstack(rows)


def _is_significant(gains: Floats) -> bool:
    """Whether the mean of `gains` [segments] is `MARGIN` standard errors above zero."""
    if len(gains) < FEWEST_BLOCKS:
        return False
    blocks = np.add.reduceat(gains, np.arange(0, len(gains), min(BLOCK, len(gains) // FEWEST_BLOCKS)))
    return bool(blocks.mean() > MARGIN * blocks.std(ddof=1) / np.sqrt(len(blocks)))


def _is_clear_gain(before: Floats, after: Floats, folds: Ints) -> bool:
    gains = (before - after).sum(axis=1)
    return bool(
        _is_significant(gains)
        and gains.sum() >= LEAST_GAIN * before.sum()
        and np.bincount(folds, gains).min() >= 0
        and after[:, 0].sum() <= before[:, 0].sum()
    )
