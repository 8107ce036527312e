"""The first paper's Table 2, for whatever labelers are installed."""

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
from spkplug_lab.table import Comparison, Row, described
from spkplug_lab.trials import Labelings, Scorer, Trial, run_trials
from spkplug_media.workers import Workers

# Up to here each episode is a fold; beyond it, more folds would make the work quadratic.
MOST_FOLDS = 10


def compare(
    corpus: Path | str,
    *,
    voices: Path | str | None = None,
    extractor: str | Extractor | None = None,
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
    """Cross-validate `labelers`, by default all, each with and without each of `templates`."""
    check_collar(collar)
    registry, workers = registry or default_registry(), workers or Workers()
    components = Components(
        extractor=extractor, templates=templates, options=options or {}, registry=registry
    )
    corpora = [Path(each) for each in (corpus, test) if each]
    library = separate_voices(voices, corpora)
    learning, *testing = (sources_in(folder, library, uem, registry) for folder in corpora)
    sources = learning + [attrs.evolve(each, name=f"test/{each.name}") for part in testing for each in part]
    plan = split(len(learning), len(sources) - len(learning), folds, MOST_FOLDS, seed)
    extractor = ready_extractor(components)
    systems = systems_for(Start(components, extractor, default_templates, not from_scratch), labelers)
    episodes = load_episodes(
        sources, library, extractor, registry, workers, perfect_segmentation, len(learning)
    )

    scorer = Scorer(None if perfect_segmentation else extractor, collar)
    rows, failed = _rows(systems, plan, episodes, scorer, seed, workers)
    pictures = {}
    if curves:
        pictures["who_follows_whom"] = who_follows_whom(episodes)
        if curve := learning_curve(episodes, plan, registry, collar, seed, workers):
            pictures["learning_curve"] = curve
    settings = {
        "extractor": described(extractor),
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
        title=f"Identification error rate (%) with {extractor.name}, {protocol}{segmentation}",
        systems=rows,
        folds=[fold.to_json([source.name for source in sources]) for fold in plan],
        options=settings,
        failed=failed,
        curves=pictures,
    )


def _rows(
    systems: Sequence[System],
    plan: Sequence[Fold],
    episodes: Sequence[Episode],
    scorer: Scorer,
    seed: int,
    workers: Workers,
) -> tuple[list[Row], dict[str, str]]:
    trials = [Trial(system, fold) for system in systems for fold in plan]
    outcomes = run_trials(trials, episodes, seed, workers)
    parts, failed = by_system([trial.system.name for trial in trials], outcomes)
    entries = {}
    for system in (each for each in systems if each.name in parts):
        found = sum(parts[system.name], Labelings())
        entries[system.name] = system, found.plain, {"train": found.train, "label": found.label}
        if found.oracle:
            oracle = attrs.evolve(system, against=system.name)
            seconds = {"train": found.train, "label": found.label_with_oracle}
            entries[f"{system.name}-oracle"] = oracle, found.oracle, seconds
    errors = scorer.all_errors(episodes, {name: entry[1] for name, entry in entries.items()}, workers)
    rows: list[Row] = []
    for name, (system, _, seconds) in entries.items():
        pooled = [sum((errors[name][number] for number in fold.test), Errors()).rates() for fold in plan]
        row = Row(
            name=name,
            component=system.labeler,
            figures={key: float(np.mean([rates[key] for rates in pooled])) for key in pooled[0]},
            recordings={str(episodes[number]): each.to_json() for number, each in errors[name].items()},
            seconds=seconds,
        )
        if rows:
            other = next((each for each in rows if each.name == system.against), rows[0])
            interval = _interval(errors[name], errors[other.name], plan, seed)
            row = row.compared(other, interval)
        rows.append(row)
    return rows, failed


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
