"""Check what an extractor or a labeler returns, and name the plugin that is at fault."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from spkplug.base.component import Component
from spkplug.base.extractor import Extractor
from spkplug.base.labeler import Labeler
from spkplug.errors import PluginError, SpkplugError
from spkplug.observations import Labeling, Observations


@contextmanager
def blaming(component: Component) -> Iterator[None]:
    try:
        yield
    except SpkplugError:
        raise
    except Exception as error:
        raise PluginError(
            f"The {component.kind} {component.name} failed: {type(error).__name__}: {error}"
        ) from error


def checked_observations(extractor: Extractor, seen: Observations) -> Observations:
    with blaming(extractor):
        count, candidates = len(seen), seen.candidates
        _check("spans", seen.spans, (count, 2), lowest=0)
        _check("probabilities", seen.probabilities, (count, candidates))
        _check("decision", seen.decision, (count,), 0, candidates - 1, whole=True)
        _check("evidence", seen.evidence, (count, candidates, None))
        _check("vectors", seen.vectors, (count, None))
        _check("groups", seen.groups, (count,), lowest=0, whole=True)
        for links in (seen.same, seen.different):
            _check("links", links, (None, 2), 0, count - 1, whole=True)
    return seen


def checked_labeling(labeler: Labeler, observations: Observations) -> Labeling:
    with blaming(labeler):
        labeling = labeler.label(observations)
        _check("labels", labeling.labels, (len(observations),), 0, observations.candidates - 1, whole=True)
        _check("confidences", labeling.confidences, (len(observations),), 0, 1 + 1e-6)
    return labeling


def _check(
    what: str,
    array: Any,
    shape: tuple[int | None, ...],
    lowest: float = -np.inf,
    highest: float = np.inf,
    whole: bool = False,
) -> None:
    if not isinstance(array, np.ndarray):
        raise TypeError(f"its {what} must be a numpy array")
    if array.ndim != len(shape) or any(
        size not in (None, got) for size, got in zip(shape, array.shape, strict=True)
    ):
        raise ValueError(f"its {what} have the shape {array.shape}, not {shape}")
    if not array.size:
        return
    if whole and array.dtype.kind not in "iu":
        raise TypeError(f"its {what} must be integers")
    if not np.isfinite([array.min(), array.max()]).all():
        raise ValueError(f"its {what} are not finite")
    if array.min() < lowest or array.max() > highest:
        raise ValueError(f"its {what} must lie between {lowest:g} and {highest:.0f}")
