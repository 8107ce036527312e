"""Train labelers on each fold, label its held-out episodes, and score what `run` would write."""

import time
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

import attrs

from spkplug import (
    Example,
    Extractor,
    Labeling,
    Observations,
    Result,
    Seconds,
    Segment,
    Speaker,
    SpkplugError,
)
from spkplug.contracts import checked_labeling
from spkplug.identify import speakers_from
from spkplug_lab.corpus import Episode, results_of
from spkplug_lab.folds import Fold
from spkplug_lab.metrics import Errors, identification_errors
from spkplug_lab.systems import System
from spkplug_media.workers import Workers

# Below this many segments, starting worker processes costs more than it saves.
WORTH_WORKERS = 1500


@attrs.frozen
class Trial:
    system: System
    fold: Fold
    oracle: bool = True

    def __str__(self) -> str:
        return f"The labeler {self.system.name}"


@attrs.define
class Labelings:
    """One system's labels by episode number, and the CPU seconds that they took."""

    plain: dict[int, Labeling] = attrs.Factory(dict)
    oracle: dict[int, Labeling] = attrs.Factory(dict)
    train: Seconds = 0.0
    label: Seconds = 0.0
    label_with_oracle: Seconds = 0.0

    def __add__(self, other: "Labelings") -> "Labelings":
        seconds = (
            self.train + other.train,
            self.label + other.label,
            self.label_with_oracle + other.label_with_oracle,
        )
        return Labelings(self.plain | other.plain, self.oracle | other.oracle, *seconds)


def run_trials(
    trials: Sequence[Trial], episodes: Sequence[Episode], seed: int, workers: Workers
) -> list[Labelings | SpkplugError]:
    examples = [(episode.example, episode.exact) for episode in episodes]
    return workers.map(partial(_run, examples, seed), trials, "Training and labelling", is_heavy(episodes))


def is_heavy(episodes: Sequence[Episode]) -> bool:
    return sum(len(episode.example.costs) for episode in episodes) > WORTH_WORKERS


def _run(examples: Sequence[tuple[Example, Example]], seed: int, trial: Trial, threads: int) -> Labelings:
    clock = [time.process_time()]
    trained = trial.system.labeler.fit([examples[number][0] for number in trial.fold.train], seed)
    clock.append(time.process_time())
    tests = {number: examples[number][1] for number in trial.fold.test}
    plain = {number: checked_labeling(trained, test.observations) for number, test in tests.items()}
    clock.append(time.process_time())
    oracle = {
        number: found
        for number, test in tests.items()
        if trial.oracle and (found := trained.label_with_oracle(test))
    }
    clock.append(time.process_time())
    return Labelings(plain, oracle, *(end - start for start, end in pairwise(clock)))


@attrs.frozen
class Scorer:
    """With an `extractor`, it draws the final turns, as in `run`. Without, the segments are the turns."""

    extractor: Extractor | None
    collar: Seconds = 0.0

    def errors(self, episode: Episode, labeling: Labeling) -> Errors:
        source, observations = episode.source, episode.exact.observations
        if self.extractor:
            arguments = (episode.analysis, episode.cast, self.extractor, observations, labeling)
            result = speakers_from(source.name, *arguments).result
        else:
            result = _as_segmented(observations, labeling)
        return identification_errors(source.reference, result, episode.cast, source.uem, self.collar)

    def all_errors(
        self, episodes: Sequence[Episode], rows: Mapping[str, Mapping[int, Labeling]], workers: Workers
    ) -> dict[str, dict[int, Errors]]:
        """By row and episode number. Each episode goes to one worker, since its analysis is large."""
        numbers = sorted(next(iter(rows.values())))
        jobs = [
            _Scoring(episodes[n], {name: labelings[n] for name, labelings in rows.items()}) for n in numbers
        ]
        done = results_of(workers.map(self._score, jobs, "Scoring", is_heavy(episodes)))
        return {name: {n: each[name] for n, each in zip(numbers, done, strict=True)} for name in rows}

    def _score(self, job: "_Scoring", threads: int) -> dict[str, Errors]:
        return {name: self.errors(job.episode, labeling) for name, labeling in job.labelings.items()}


@attrs.frozen
class _Scoring:
    episode: Episode
    labelings: Mapping[str, Labeling]

    def __str__(self) -> str:
        return str(self.episode)


def _as_segmented(observations: Observations, labeling: Labeling) -> Result:
    rows = zip(
        observations.spans.tolist(), labeling.labels.tolist(), observations.groups.tolist(), strict=True
    )
    segments = tuple(
        Segment(start, end, observations.names[label] if label < observations.other else f"unknown_{group}")
        for (start, end), label, group in rows
        if label != observations.non_speech
    )
    return Result("", segments, tuple(Speaker(id) for id in {each.speaker or "" for each in segments}))
