"""Run the checks that suit a component."""

import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import attrs

from spkplug.base.component import Component
from spkplug.base.extractor import Extractor
from spkplug.base.format import Format
from spkplug.base.labeler import HistoryTemplate, Labeler
from spkplug.base.resolver import NameResolver
from spkplug.base.transcriber import Transcriber
from spkplug.contracts import ConformanceError
from spkplug.errors import SpkplugError, UsageError
from spkplug.registry import Registry, default_registry
from spkplug.testing import extractors, formats, labelers, resolvers, templates, transcribers


@attrs.frozen
class Outcome:
    """`problem` is None if the check passed."""

    check: str
    problem: str | None = None


def check(component: Component, registry: Registry | None = None) -> list[Outcome]:
    """Try every check for the component's kind. Raises `UnavailableError` if it cannot run here."""
    if isinstance(component, Labeler) and component.default_templates and not component.templates:
        create = (registry or default_registry()).create
        defaults = tuple(create(HistoryTemplate, name) for name in component.default_templates)
        component = attrs.evolve(component, templates=defaults)
    if isinstance(component, Component):
        component.prepare()
    try:
        subject, checks = _plan(component)
    except UsageError:
        raise
    except Exception as error:
        return [Outcome("training", _problem(error))]
    return [_outcome(each, subject) for each in checks]


def assert_conforms(component: Component, registry: Registry | None = None) -> None:
    """For a test suite: raise `ConformanceError` with every problem that `check` finds."""
    if problems := [f"{each.check}: {each.problem}" for each in check(component, registry) if each.problem]:
        raise ConformanceError("\n".join([f"The {component.kind} {component.name} fails:", *problems]))


def _plan(component: Component) -> tuple[Component, Sequence[Callable[[Any], None]]]:
    match component:
        case Extractor():
            return component, extractors.CHECKS
        case Transcriber():
            return component, transcribers.CHECKS
        case Labeler():
            return labelers.trained(component), labelers.CHECKS
        case HistoryTemplate():
            return component, templates.CHECKS
        case NameResolver():
            return resolvers.trained(component), resolvers.CHECKS
        case Format():
            return component, formats.checks(component)
    raise UsageError(f"Expected an instance of a component, not {component!r}.")


def _outcome(run: Callable[[Any], None], subject: Component) -> Outcome:
    name = run.__name__.replace("_", " ")
    try:
        run(subject)
    except Exception as error:
        return Outcome(name, _problem(error))
    return Outcome(name)


def _problem(error: Exception) -> str:
    """Advice as it stands; for a crash, the last line that ran outside numpy."""
    if isinstance(error, ConformanceError | SpkplugError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    frame = next(each for each in reversed(frames) if "numpy" not in Path(each.filename).parts)
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno} in {frame.name}: {error}"
