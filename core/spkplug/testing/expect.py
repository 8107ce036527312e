"""What the checks of all kinds share."""

import copy
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from spkplug.base.component import Component
from spkplug.contracts import ConformanceError, expect
from spkplug.model import Model


def alike(first: Any, second: Any) -> bool:
    """Equality that looks inside records and containers, and forgives rounding."""
    if attrs.has(type(first)) and type(first) is type(second):
        return alike(attrs.astuple(first, recurse=False), attrs.astuple(second, recurse=False))
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return first.keys() == second.keys() and all(alike(first[key], second[key]) for key in first)
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(alike, first, second))
    if isinstance(first, np.ndarray | float) and np.asarray(first).dtype.kind == "f":
        return np.shape(first) == np.shape(second) and np.allclose(first, second, 1e-4, 1e-5, equal_nan=True)
    return np.array_equal(first, second)


def expect_repeatable(method: Callable[..., Any], *arguments: Any) -> None:
    expect(
        alike(copy.deepcopy(method(*copy.deepcopy(arguments))), method(*copy.deepcopy(arguments))),
        f"`{method.__name__}` gave two answers to one input. Seed any randomness and keep no state.",
    )


def expect_untouched(method: Callable[..., Any], *arguments: Any) -> None:
    given = copy.deepcopy(arguments)
    method(*given)
    expect(alike(arguments, given), f"`{method.__name__}` changed its input. Copy before writing.")


def reloaded(model: Model) -> Model:
    """After a trip through a file, rebuilt from default instances as if they were installed."""
    parts: list[Component | None] = [
        model.component,
        model.extractor,
        *getattr(model.component, "templates", ()),
    ]
    with tempfile.TemporaryDirectory() as folder:
        try:
            model.save(Path(folder, "model"))
        except (TypeError, ValueError) as error:
            advice = "Weights must be plain numpy arrays or JSON values, and options JSON values"
            raise ConformanceError(f"{advice}: {error}") from error
        return Model.load(Path(folder, "model"), local=[type(part)() for part in parts if part])
