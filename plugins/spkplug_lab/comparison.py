"""The SEARN paper's Table 2, for whatever labelers are installed."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from spkplug import (
    Components,
    Extractor,
    Floats,
    HistoryTemplate,
    Labeler,
    Registry,
    Seconds,
    default_registry,
)
from spkplug_lab.corpus import Episode, load_episodes, ready_extractor, separate_voices, sources_in
from spkplug_lab.curves import learning_curve, who_follows_whom
from spkplug_lab.evaluation import check_collar
from spkplug_lab.folds import Fold, bootstrap_interval, by_system, split
from spkplug_lab.metrics import Errors
from spkplug_lab.systems import Start, System, systems_for
from spkplug_lab.table import Comparison, Row, described, numbered
from spkplug_lab.trials import Labelings, Scorer, Trial, run_trials
from spkplug_media.cache import prepare
from spkplug_media.workers import Workers

# Up to here each episode is a fold; beyond it, more folds would make the work quadratic.
MOST_FOLDS = 10


def compare(
    corpus: Path | str,
    *,
    voices: Path | str | None = None,
    extractor: str | Extractor | None = None,
    extractors: Sequence[str | Extractor] = (),
    labelers: Sequence[str | Labeler] = (),
    templates: Sequence[str | HistoryTemplate] = (),
    options: Mapping[str, Any] | None = None,
    folds: int | None = None,
    test: Path | str | None = None,
    seed: int = 0,
    uem: Path | str | None = None,
    collar: Seconds = 0.0,
    perfect_segmentation: bool = False,
    default_templates: bool = True,
    from_scratch: bool = False,
    curves: bool = False,
    registry: Registry | None = None,
    workers: Workers | None = None,
) -> Comparison:
    """Cross-validate `labelers`, by default all, each with and without each of `templates`.

    With several `extractors`, each has all the rows, under names such as "gmm/baseline".
    """
    check_collar(collar)
    registry, workers = registry or default_registry(), workers or Workers()
    components = Components(templates=templates, options=options or {}, registry=registry)
    corpora = [Path(each) for each in (corpus, test) if each]
    library = separate_voices(voices, corpora)
    learning, *testing = (sources_in(folder, library, uem, registry) for folder in corpora)
    sources = learning + [attrs.evolve(each, name=f"test/{each.name}") for part in testing for each in part]
    plan = split(len(learning), len(sources) - len(learning), folds, MOST_FOLDS, seed)
    chosen = _ready_extractors(components, [*([extractor] if extractor else []), *extractors])
    entries: dict[str, _Entry] = {}
    failed: dict[str, str] = {}
    pictures: dict[str, Any] = {}
    for number, (title, each) in enumerate(chosen.items()):
        systems = systems_for(Start(components, each, default_templates, not from_scratch), labelers)
        if len(chosen) > 1:
            systems = [system.under(title, next(iter(chosen)) if number else None) for system in systems]
        episodes = load_episodes(
            sources, library, each, registry, workers, perfect_segmentation, len(learning)
        )
        scorer = Scorer(None if perfect_segmentation else each, collar)
        scored, errors = _cross_validated(systems, plan, episodes, scorer, seed, workers)
        entries, failed = entries | scored, failed | errors
        if curves and not number:
            pictures["who_follows_whom"] = who_follows_whom(episodes)
            if curve := learning_curve(episodes, plan, registry, collar, seed, workers):
                pictures["learning_curve"] = curve
    names = [source.name for source in sources]
    descriptions = [described(each) for each in chosen.values()]
    settings = {
        "extractor": descriptions[0],
        "extractors": descriptions,
        "seed": seed,
        "collar": collar,
        "uem": uem and str(uem),
        "voices": library and str(library),
        "perfect_segmentation": perfect_segmentation,
        "from_scratch": from_scratch,
    }
    protocol = "on the test corpus" if test else f"mean of {len(plan)} folds"
    segmentation = ", perfect segmentation" if perfect_segmentation else ""
    return Comparison(
        title=f"Identification error rate (%) with {' and '.join(chosen)}, {protocol}{segmentation}",
        systems=_rows(entries, plan, names, seed),
        folds=[fold.to_json(names) for fold in plan],
        options=settings,
        failed=failed,
        curves=pictures,
    )


def _ready_extractors(components: Components, choices: Sequence[str | Extractor]) -> dict[str, Extractor]:
    """By title. All are prepared now, so that a missing model stops the work before it starts."""
    chosen = components.create_each(Extractor, choices) if choices else [ready_extractor(components)]
    for extractor in chosen:
        prepare(extractor)
    return dict(zip(numbered([each.name for each in chosen]), chosen, strict=True))


@attrs.frozen
class _Entry:
    """A system, its errors by episode number, and its CPU seconds."""

    system: System
    errors: Mapping[int, Errors]
    seconds: Mapping[str, Seconds]


def _cross_validated(
    systems: Sequence[System],
    plan: Sequence[Fold],
    episodes: Sequence[Episode],
    scorer: Scorer,
    seed: int,
    workers: Workers,
) -> tuple[dict[str, _Entry], dict[str, str]]:
    """An entry for each row, oracle rows included, and the error of each system that failed."""
    trials = [Trial(system, fold) for system in systems for fold in plan]
    outcomes = run_trials(trials, episodes, seed, workers)
    parts, failed = by_system([trial.system.name for trial in trials], outcomes)
    rows = {}
    for system in (each for each in systems if each.name in parts):
        found = sum(parts[system.name], Labelings())
        rows[system.name] = system, found.plain, {"train": found.train, "label": found.label}
        if found.oracle:
            oracle = attrs.evolve(system, against=system.name)
            seconds = {"train": found.train, "label": found.label_with_oracle}
            rows[f"{system.name}-oracle"] = oracle, found.oracle, seconds
    errors = scorer.all_errors(episodes, {name: row[1] for name, row in rows.items()}, workers)
    return {
        name: _Entry(system, errors[name], seconds) for name, (system, _, seconds) in rows.items()
    }, failed


def _rows(
    entries: Mapping[str, _Entry], plan: Sequence[Fold], recordings: Sequence[str], seed: int
) -> list[Row]:
    rows: list[Row] = []
    for name, entry in entries.items():
        pooled = [sum((entry.errors[number] for number in fold.test), Errors()).rates() for fold in plan]
        row = Row(
            name=name,
            component=entry.system.labeler,
            figures={key: float(np.mean([rates[key] for rates in pooled])) for key in pooled[0]},
            recordings={recordings[number]: each.to_json() for number, each in entry.errors.items()},
            seconds=entry.seconds,
        )
        if rows:
            other = next((each for each in rows if each.name == entry.system.against), rows[0])
            row = row.compared(other, _interval(entry.errors, entries[other.name].errors, plan, seed))
        rows.append(row)
    return rows


def _interval(
    first: Mapping[int, Errors], second: Mapping[int, Errors], plan: Sequence[Fold], seed: int
) -> tuple[float, float] | None:
    """Each episode weighs as it does in the mean over folds: by its share of its fold's speech."""
    gaps, shares = [], []
    for fold in plan:
        speech = np.array([first[number].speech for number in fold.test]) + 1e-9
        gaps += [first[number].ier - second[number].ier for number in fold.test]
        shares += list(speech / speech.sum())

    def difference(counts: Floats) -> float:
        return float(np.average(gaps, weights=counts * shares))

    return bootstrap_interval(difference, len(gaps), seed)
