"""Check what a component returns, and name the plugin that is at fault."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import attrs
import numpy as np

from spkplug.base.component import Component
from spkplug.base.extractor import Extractor
from spkplug.base.labeler import Labeler
from spkplug.base.resolver import Conversation, NameResolver
from spkplug.errors import PluginError, SpkplugError, described
from spkplug.observations import Labeling, Observations
from spkplug.result import Candidate, name_key


class ConformanceError(AssertionError):
    """A component broke its contract. The message says how to mend it."""


def expect(condition: object, advice: str) -> None:
    if not condition:
        raise ConformanceError(advice)


@contextmanager
def blaming(component: Component) -> Iterator[None]:
    try:
        yield
    except SpkplugError:
        raise
    except Exception as error:
        raise PluginError(f"The {component.kind} {component.name} failed: {described(error)}") from error


def checked_observations(extractor: Extractor, seen: Observations) -> Observations:
    with blaming(extractor):
        count, candidates = len(seen), seen.candidates
        check_array("spans", seen.spans, (count, 2), lowest=0)
        check_array("probabilities", seen.probabilities, (count, candidates))
        check_array("decision", seen.decision, (count,), 0, candidates - 1, whole=True)
        check_array("evidence", seen.evidence, (count, candidates, None))
        check_array("vectors", seen.vectors, (count, None))
        check_array("groups", seen.groups, (count,), lowest=0, whole=True)
        for links in (seen.same, seen.different):
            check_array("links", links, (None, 2), 0, count - 1, whole=True)
    return seen


def checked_labeling(labeler: Labeler, observations: Observations) -> Labeling:
    with blaming(labeler):
        check_labeling(labeling := labeler.label(observations), observations)
    return labeling


def checked_names(resolver: NameResolver, conversation: Conversation) -> dict[str, tuple[Candidate, ...]]:
    """The resolver's answer, checked, within the cast, and with evidence that names its recording."""
    cast = {name_key(name): name for name in conversation.cast}

    def checked(candidate: Candidate) -> Candidate:
        if not (0 <= candidate.confidence <= 1 and candidate.name.strip()):
            raise ValueError(f"{candidate} needs a name and a confidence from 0 to 1")
        where = conversation.recording
        evidence = tuple(attrs.evolve(each, recording=each.recording or where) for each in candidate.evidence)
        name = cast.get(name_key(candidate.name), candidate.name)
        return Candidate(name, float(candidate.confidence), evidence)

    with blaming(resolver):
        answers = {id: [*map(checked, each)] for id, each in resolver.resolve(conversation).items()}
    return {id: tuple(c for c in cs if not cast or name_key(c.name) in cast) for id, cs in answers.items()}


def check_labeling(labeling: Labeling, observations: Observations) -> None:
    expect(isinstance(labeling, Labeling), "`label` must return a `Labeling`.")
    check_array("labels", labeling.labels, (len(observations),), 0, observations.candidates - 1, whole=True)
    check_array("confidences", labeling.confidences, (len(observations),), 0, 1 + 1e-6)


def check_array(
    name: str,
    array: Any,
    shape: tuple[int | None, ...],
    lowest: float = -np.inf,
    highest: float = np.inf,
    whole: bool = False,
) -> None:
    """None in `shape` stands for any length."""
    expect(isinstance(array, np.ndarray), f"`{name}` must be a numpy array, not {type(array).__name__}.")
    fits = array.ndim == len(shape) and all(w in (None, n) for n, w in zip(array.shape, shape, strict=True))
    expect(fits, f"`{name}` has the shape {array.shape}; expected {str(shape).replace('None', 'any')}.")
    if array.size:
        kinds, held = ("iu", "integers") if whole else ("fiub", "numbers")
        expect(array.dtype.kind in kinds, f"`{name}` must hold {held}, not {array.dtype}.")
        least, most = array.min(), array.max()
        expect(np.isfinite([least, most]).all(), f"`{name}` is not finite. Guard divisions and logarithms.")
        expect(lowest <= least and most <= highest, f"`{name}` must lie from {lowest:g} to {highest:.0f}.")
