"""Load plugins one at a time, so that a broken one breaks nothing else."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any, TypeVar

import attrs
import pluggy

from spkplug import hookspec
from spkplug.base.command import Command
from spkplug.base.component import Component
from spkplug.base.format import Format
from spkplug.errors import PluginError, UsageError, described
from spkplug.options import with_options

C = TypeVar("C", bound=Component)


@attrs.define
class Registry:
    """The installed classes by kind and name, and the error of each plugin that failed to load."""

    classes: dict[str, dict[str, Any]] = attrs.Factory(dict)
    broken: dict[str, str] = attrs.Factory(dict)

    @classmethod
    def load(cls) -> "Registry":
        registry = cls()
        # Shipped plugins go first, so that a clash of names is the newcomer's error.
        for point in sorted(entry_points(group="spkplug"), key=lambda p: (not _shipped(p.dist), p.name)):
            registry.add(point.name, point.load)
        return registry

    def add(self, name: str, load: Callable[[], object]) -> None:
        """Take all the classes of the plugin that `load` returns, or note why none can be taken."""
        try:
            manager = pluggy.PluginManager("spkplug")
            manager.add_hookspecs(hookspec)
            manager.register(load(), name)
            manager.check_pending()
            bases: list[Any] = [*hookspec.KINDS.values(), Command]
            found = [
                self._checked(announced, base)
                for base in bases
                for answer in getattr(manager.hook, f"spkplug_{base.kind}s")()
                for announced in answer
            ]
        except (Exception, SystemExit) as error:
            self.broken[name] = described(error)
        else:
            for announced in found:
                self.of_kind(announced.kind)[announced.name] = announced

    def of_kind(self, kind: str) -> dict[str, Any]:
        """The classes of one kind, such as "labeler", by name."""
        return self.classes.setdefault(kind, {})

    def in_role(self, kind: str, role: str) -> str | None:
        """The name of the first class with this `role`. Shipped plugins load first."""
        return next((name for name, cls in self.of_kind(kind).items() if cls.role == role), None)

    def create(self, base: type[C], choice: "str | C", options: Mapping[str, Any] | None = None) -> C:
        """The component of that name, or that instance, with `options` set. Text values are parsed."""
        component = self.find(base.kind, choice)() if isinstance(choice, str) else choice
        if not isinstance(component, base):
            raise UsageError(f"Expected the name of a {base.kind} or an instance of one, not {choice!r}.")
        return with_options(component, options or {})

    def find(self, kind: str, name: str) -> Any:
        classes = self.of_kind(kind)
        if name in classes:
            return classes[name]
        message = f"No {kind} is named {name!r}. Installed: {', '.join(sorted(classes)) or 'none'}."
        if self.broken:
            failures = "; ".join(f"{plugin} ({error})" for plugin, error in self.broken.items())
            raise PluginError(f"{message} It may be in a plugin that failed to load: {failures}")
        raise UsageError(message)

    def _checked(self, announced: Any, base: Any) -> Any:
        if base not in getattr(announced, "__mro__", ()):
            raise PluginError(f"spkplug_{base.kind}s must return subclasses of {base.__name__}")
        if not isinstance(getattr(announced, "name", None), str):
            raise PluginError(f"{announced.__name__} needs a `name`")
        if base is Format and not getattr(announced, "suffixes", None):
            raise PluginError(f"{announced.__name__} needs `suffixes`")
        if announced.name in self.of_kind(base.kind):
            raise PluginError(f"another plugin already has a {base.kind} named {announced.name!r}")
        made = announced()  # Fail now, not mid-run, on an abstract method or a bad option.
        if isinstance(made, Component):
            made.options()
        return announced


def _shipped(distribution: Any) -> bool:
    return distribution is not None and _name_of(distribution) == "spkplug"


@cache
def _name_of(distribution: Any) -> str:
    return str(distribution.name)  # Parses the whole of the metadata at each call.


@cache
def default_registry() -> Registry:
    """The installed plugins, loaded on first use."""
    return Registry.load()
