"""Split recordings for testing, and say how far a difference between two systems can be trusted."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

import attrs
import numpy as np

from spkplug import Floats, InputError, SpkplugError, UsageError

log = logging.getLogger("spkplug")
T = TypeVar("T")

RESAMPLES = 2000


@attrs.frozen
class Fold:
    """The numbers of the recordings to learn from, and of those to test on."""

    train: tuple[int, ...]
    test: tuple[int, ...]

    def to_json(self, names: Sequence[str]) -> dict[str, list[str]]:
        return {"train": [names[each] for each in self.train], "test": [names[each] for each in self.test]}


def split(recordings: int, tests: int, folds: int | None, usual: int, seed: int) -> list[Fold]:
    """One fold if `tests` further recordings are set apart. Else `folds`, or up to `usual`."""
    if tests and folds is not None:
        raise UsageError("Give --folds or --test, not both.")
    if tests:
        return [Fold(tuple(range(recordings)), tuple(range(recordings, recordings + tests)))]
    if recordings < 2:
        raise InputError("Cross-validation needs two labelled recordings or more. Add one, or give --test.")
    if folds is not None and not 2 <= folds <= recordings:
        raise UsageError(f"--folds must be from 2 to the number of recordings, {recordings}.")
    order = np.random.default_rng(seed).permutation(recordings)
    parts = sorted(sorted(part.tolist()) for part in np.array_split(order, folds or min(usual, recordings)))
    return [Fold(tuple(sorted(set(range(recordings)) - set(part))), tuple(part)) for part in parts]


def by_system(
    names: Sequence[str], outcomes: Sequence[T | SpkplugError]
) -> tuple[dict[str, list[T]], dict[str, str]]:
    """Each system's outcomes over its folds, and the errors of those that failed. If all failed, raise."""
    found: dict[str, list[T]] = {}
    errors = {}
    for name, outcome in zip(names, outcomes, strict=True):
        if isinstance(outcome, SpkplugError):
            errors[name] = outcome
        else:
            found.setdefault(name, []).append(outcome)
    if errors and found.keys() <= errors.keys():
        raise next(iter(errors.values()))
    for name, error in errors.items():
        log.error(f"No row for {name}. {error}")
        found.pop(name, None)
    return found, {name: str(error) for name, error in errors.items()}


def bootstrap_interval(
    difference: Callable[[Floats], float], recordings: int, seed: int
) -> tuple[float, float] | None:
    """The middle 95% of `difference(counts)`, where `counts` says how often each recording was drawn.

    Both systems are scored on the same draw, so the interval is paired. None for a single recording.
    """
    if recordings < 2:
        return None
    random = np.random.default_rng(seed)
    draws = (random.multinomial(recordings, np.full(recordings, 1 / recordings)) for _ in range(RESAMPLES))
    low, high = np.percentile([difference(counts.astype(float)) for counts in draws], [2.5, 97.5])
    return float(low), float(high)
