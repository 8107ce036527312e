"""Run the conformance kit on an installed component."""

from collections.abc import Mapping
from typing import Any

from spkplug import Component, Components, PluginError, Registry, UsageError, default_registry
from spkplug.hookspec import KINDS
from spkplug.testing import Outcome
from spkplug.testing import check as check_component


def check(
    choice: str | Component, options: Mapping[str, Any] | None = None, registry: Registry | None = None
) -> dict[str, list[Outcome]]:
    """The outcomes for an instance, or for each component of that name, keyed as "labeler svm"."""
    registry = registry or default_registry()
    classes = [type(choice)] if isinstance(choice, Component) else _named(choice, registry)
    components = Components(options=options or {}, registry=registry)
    return {
        f"{component.kind} {component.name}": check_component(component, registry)
        for cls in classes
        for component in components.create_each(cls, [choice])
    }


def _named(name: str, registry: Registry) -> list[Any]:
    if classes := [registry.of_kind(kind)[name] for kind in KINDS if name in registry.of_kind(kind)]:
        return classes
    message = f"No component is named {name!r}. `spkplug list` shows their names."
    if registry.broken:
        failures = "; ".join(f"{plugin} ({error})" for plugin, error in registry.broken.items())
        raise PluginError(f"{message} It may be in a plugin that failed to load: {failures}")
    raise UsageError(message)
