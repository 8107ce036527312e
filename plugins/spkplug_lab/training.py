"""From a labelled corpus to a model that is no worse than the one it started from."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import attrs
import numpy as np

from spkplug import (
    Array,
    Components,
    Example,
    Extractor,
    Floats,
    HistoryTemplate,
    InputError,
    Ints,
    Labeler,
    Model,
    ModelError,
    Outputs,
    Registry,
    Workers,
    checked_labeling,
    default_registry,
)
from spkplug_lab.corpus import load_episodes, ready_extractor, results_of, separate_voices, sources_in
from spkplug_lab.systems import PAPER_ORDER, Start, with_templates
from spkplug_lab.trials import WORTH_WORKERS

log = logging.getLogger("spkplug")

CHECK_FOLDS = 3
# Errors come in bursts, so the evidence for a gain is counted in blocks of this many segments.
BLOCK = 50
FEWEST_BLOCKS = 4
# Standard errors by which fine-tuning must win. Higher forgoes small gains; lower risks losses.
MARGIN = 2.0


def train(
    corpus: Path | str,
    *,
    voices: Path | str | None = None,
    extractor: str | Extractor | None = None,
    labeler: str | Labeler | None = None,
    templates: Sequence[str | HistoryTemplate] = (),
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    uem: Path | str | None = None,
    default_templates: bool = True,
    from_scratch: bool = False,
    registry: Registry | None = None,
    workers: Workers | None = None,
) -> Model:
    """Train a labeler on media with same-stem labels. `templates` are added to its usual ones."""
    registry, workers = registry or default_registry(), workers or Workers()
    components = Components(
        extractor=extractor, templates=templates, options=options or {}, registry=registry
    )
    library = separate_voices(voices, [Path(corpus)])
    sources = sources_in(Path(corpus), library, uem, registry)
    extractor = ready_extractor(components)
    start = Start(components, extractor, default_templates, not from_scratch)
    (usual,), added = start.labelers([labeler or PAPER_ORDER[-1]])
    usual.prepare()
    examples = [episode.example for episode in load_episodes(sources, library, extractor, registry, workers)]
    if not any(example.known.any() for example in examples):
        raise InputError(f"{corpus}: the labels match no speech in the audio. Check their times.")
    chosen = with_templates(usual, added)
    if default_templates and (shipped := start.shipped(usual)):
        return Model(fine_tune(chosen, shipped, examples, seed, workers), extractor)
    (fitted,) = results_of(workers.map(partial(_fit, seed), [_Fit(chosen, examples)], "Training", False))
    return Model(fitted, extractor)


def save_model(model: Model, path: Path, force: bool = False) -> None:
    """Like any output, it replaces only a file that spkplug wrote."""
    with TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        Outputs(path, (), force=force).save(path, Path(folder, "model").read_bytes())


def fine_tune(
    labeler: Labeler,
    shipped: Labeler,
    examples: Sequence[Example],
    seed: int = 0,
    workers: Workers | None = None,
) -> Labeler:
    """`labeler` fitted to the examples if that clearly beats `shipped` on held-out data; else `shipped`."""
    examples = [example for example in examples if example.known.any()]
    known = np.concatenate([example.known for example in examples])
    if known.sum() < FEWEST_BLOCKS * BLOCK:
        verdict = f"{known.sum()} labelled segments are too few to show a gain over the shipped model"
    else:
        whole, after = _cross_validated(labeler, examples, seed, workers or Workers())
        before = np.concatenate([_costs(shipped, example) for example in examples])
        seconds = np.concatenate([example.observations.durations for example in examples])[known].sum()
        new, old = 100 * after.sum() / seconds, 100 * before.sum() / seconds
        figures = f"{new:.1f}% of held-out time is wrong, against {old:.1f}%"
        if _clear_gain((before - after)[known]):
            log.info(f"Training beats the shipped model: {figures}.")
            return whole
        verdict = f"Training does not clearly beat the shipped model ({figures})"
    log.warning(f"{verdict}, so its weights are kept. Label more episodes, or give --from-scratch.")
    # Added templates stay on record if, having no weights, they change nothing.
    kept = attrs.evolve(labeler, weights=shipped.weights)
    with suppress(ModelError):
        if all(np.array_equal(_costs(kept, each), _costs(shipped, each)) for each in examples[:CHECK_FOLDS]):
            return kept
    return shipped


def _cross_validated(
    labeler: Labeler, examples: Sequence[Example], seed: int, workers: Workers
) -> tuple[Labeler, Floats]:
    """The labeler fitted to everything, and each segment's `_costs` under a fit that never saw it."""
    parts = _parts(examples)
    fits = [_Fit(labeler, examples)] + [
        _Fit(labeler, [_only(example, part != fold) for example, part in zip(examples, parts, strict=True)])
        for fold in np.unique(np.concatenate(parts))
    ]
    heavy = sum(len(example.costs) for example in examples) > WORTH_WORKERS
    whole, *by_fold = results_of(workers.map(partial(_fit, seed), fits, "Training", heavy))
    return whole, np.concatenate(
        [
            np.sum([_costs(by_fold[fold], example) * (part == fold) for fold in np.unique(part)], axis=0)
            for example, part in zip(examples, parts, strict=True)
        ]
    )


@attrs.frozen
class _Fit:
    labeler: Labeler
    examples: Sequence[Example]

    def __str__(self) -> str:
        return f"The labeler {self.labeler.name}"


def _fit(seed: int, job: _Fit, threads: int) -> Labeler:
    return job.labeler.fit([example for example in job.examples if example.known.any()], seed)


def _parts(examples: Sequence[Example]) -> list[Ints]:
    """Each segment's fold. Whole episodes are held out, or stretches if there is only one."""
    if len(examples) > 1:
        return [np.full(len(each.costs), number % CHECK_FOLDS) for number, each in enumerate(examples)]
    known = examples[0].known
    return [np.maximum(np.cumsum(known) - 1, 0) * CHECK_FOLDS // known.sum()]


def _only(example: Example, kept: Array) -> Example:
    return attrs.evolve(example, costs=example.costs * kept[:, None])


def _costs(labeler: Labeler, example: Example) -> Floats:
    """[segments]: the seconds of error that another label would have avoided."""
    labels = checked_labeling(labeler, example.observations).labels
    return np.asarray(example.costs[np.arange(len(labels)), labels] - example.costs.min(axis=1))


def _clear_gain(gains: Floats) -> bool:
    blocks = np.add.reduceat(gains, np.arange(0, len(gains), BLOCK))
    return bool(blocks.mean() > MARGIN * blocks.std(ddof=1) / np.sqrt(len(blocks)))
