"""Train name resolvers, and compare them as the naming paper's ablation does."""

import logging
import time
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from spkplug import (
    Components,
    Extractor,
    Model,
    NamedConversation,
    NameResolver,
    Registry,
    Seconds,
    default_registry,
)
from spkplug_lab.corpus import separate_voices
from spkplug_lab.folds import Fold, bootstrap_interval, by_system, split
from spkplug_lab.name_metrics import Answer, Guesses
from spkplug_lab.table import Comparison, Row
from spkplug_lab.transcripts import load_conversations
from spkplug_media.workers import Workers

log = logging.getLogger("spkplug")

USUAL_FOLDS = 5
WORTH_WORKERS = 2000  # Turns.


def train_resolver(
    corpus: Path | str,
    *,
    resolver: str | NameResolver | None = None,
    voices: Path | str | None = None,
    extractor: str | Extractor | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    registry: Registry | None = None,
    workers: Workers | None = None,
) -> Model:
    """Train a resolver on a folder of transcripts whose speakers bear their true names."""
    components = Components(
        extractor=extractor, resolver=resolver, options=options or {}, registry=registry or default_registry()
    )
    (untrained := components.untrained_resolver()).prepare()
    library = separate_voices(voices, [Path(corpus)])
    return Model(
        untrained.fit(load_conversations(Path(corpus), library, components, workers or Workers()), seed)
    )


def compare_resolvers(
    corpus: Path | str,
    *,
    resolvers: Sequence[str | NameResolver] = (),
    voices: Path | str | None = None,
    extractor: str | Extractor | None = None,
    options: Mapping[str, Any] | None = None,
    folds: int | None = None,
    test: Path | str | None = None,
    seed: int = 0,
    curves: bool = False,
    registry: Registry | None = None,
    workers: Workers | None = None,
) -> Comparison:
    """Cross-validate each variant in the `ablation` of `resolvers`, by default all that are installed."""
    registry, workers = registry or default_registry(), workers or Workers()
    components = Components(extractor=extractor, options=options or {}, registry=registry)
    chosen = resolvers or sorted(registry.of_kind("resolver"), key=lambda name: (name != "ngram", name))
    created = components.create_each(NameResolver, chosen)
    variants = {name: variant for each in created for name, variant in each.ablation().items()}
    corpora = [Path(each) for each in (corpus, test) if each]
    library = separate_voices(voices, corpora)
    learning, *testing = (load_conversations(folder, library, components, workers) for folder in corpora)
    examples = learning + [each for part in testing for each in part]
    plan = split(len(learning), len(examples) - len(learning), folds, USUAL_FOLDS, seed)
    if not any(each.conversation.female or each.conversation.voice_scores for each in examples):
        log.info("No transcript has audio beside it, so gender and voices add nothing to any row.")

    trials = [_Trial(name, variant, fold) for name, variant in variants.items() for fold in plan]
    heavy = sum(len(each.conversation.segments) for each in examples) > WORTH_WORKERS
    outcomes = workers.map(partial(_run, examples, seed), trials, "Training and naming", heavy)
    found, failed = by_system([trial.name for trial in trials], outcomes)
    tested = [examples[number] for fold in plan for number in fold.test]
    rows: list[Row] = []
    guesses: dict[str, Guesses] = {}
    for name, parts in found.items():
        answers = [answer for part in parts for answer in part.answers]
        guesses[name] = Guesses.of(tested, answers)
        each_one = {
            t.conversation.recording: Guesses.of([t], [a]).figures()
            for t, a in zip(tested, answers, strict=True)
        }
        row = Row(
            name=name,
            component=variants[name],
            figures=guesses[name].figures(),
            recordings=dict(sorted(each_one.items())),
            seconds={"train": sum(part.train for part in parts), "name": sum(part.name for part in parts)},
        )
        # An ablation adds one thing a row, so each is measured against the one before.
        rows.append(
            row.compared(rows[-1], _interval(guesses[name], guesses[rows[-1].name], seed)) if rows else row
        )
    protocol = "on the test corpus" if test else f"over {len(plan)} folds"
    return Comparison(
        title=f"Recall at 95% precision (%), {protocol}",
        systems=rows,
        folds=[fold.to_json([each.conversation.recording for each in examples]) for fold in plan],
        options={"seed": seed, "voices": library and str(library)},
        failed=failed,
        curves={"precision_recall": {name: _curve(each) for name, each in guesses.items()}} if curves else {},
    )


@attrs.frozen
class _Trial:
    name: str
    resolver: NameResolver
    fold: Fold

    def __str__(self) -> str:
        return f"The resolver {self.resolver.name}"


@attrs.frozen
class _Answers:
    answers: Sequence[Answer]
    train: Seconds
    name: Seconds


def _run(examples: Sequence[NamedConversation], seed: int, trial: _Trial, threads: int) -> _Answers:
    trial.resolver.prepare()
    started = time.process_time()
    trained = trial.resolver.fit([examples[number] for number in trial.fold.train], seed)
    fitted = time.process_time()
    answers = [trained.resolve(examples[number].conversation) for number in trial.fold.test]
    return _Answers(answers, fitted - started, time.process_time() - fitted)


def _interval(first: Guesses, second: Guesses, seed: int) -> tuple[float, float] | None:
    return bootstrap_interval(
        lambda counts: first.recall_at_95(counts=counts) - second.recall_at_95(counts=counts),
        len(first.named_words),
        seed,
    )


def _curve(guesses: Guesses) -> dict[str, list[float]]:
    precision, recall = np.round(100 * np.array(guesses.curve()), 2).tolist()
    return {"precision": precision, "recall": recall}
