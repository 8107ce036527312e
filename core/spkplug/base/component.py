"""What all kinds of component share: a name, and options that are attrs fields."""

from abc import ABC
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, TypeVar

import attrs

from spkplug.errors import PluginError

T = TypeVar("T")
_UNCOLLECTED_FIELD = type(attrs.field())


def option(default: T, help: str, **field: Any) -> T:
    """An attrs field with a line of help for `spkplug list`. Other keywords go to `attrs.field`."""
    declared: T = attrs.field(default=default, metadata={"help": help}, **field)
    return declared


def state(**field: Any) -> Any:
    """An attrs field that is not an option."""
    return attrs.field(metadata={"option": False}, repr=False, eq=False, **field)


@attrs.frozen(kw_only=True, slots=False)
class Component(ABC):
    """Subclasses set `name`. The first line of the docstring shows in `spkplug list`.

    Raise `version` when the same input gives another output, so that caches are not reused.
    `role` marks the default of a kind, and the fallback for when that cannot be used.
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    version: ClassVar[int] = 1
    role: ClassVar[Literal["default", "fallback"] | None] = None

    @classmethod
    def option_fields(cls) -> "list[attrs.Attribute[Any]]":
        for each in cls.__mro__:
            if any(isinstance(value, _UNCOLLECTED_FIELD) for value in vars(each).values()):
                decorator = "@attrs.frozen(kw_only=True, slots=False)"
                raise PluginError(f"{each.__name__} declares options, so it needs `{decorator}` above it.")
        return [field for field in attrs.fields(cls) if field.init and field.metadata.get("option", True)]

    def options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in self.option_fields()}

    def prepare(self) -> None:
        """Get ready for work, or raise `UnavailableError` to say what is missing."""
        return

    def fingerprint(self) -> str:
        """What its cached work depends on besides name, version and options, such as model files."""
        return ""

    def cache_key(self) -> tuple[Any, ...]:
        """Override it to leave out options that do not bear on the cached work."""
        return self.name, self.version, self.options(), self.fingerprint()


@attrs.frozen(kw_only=True, slots=False)
class Trainable(Component):
    """A component that may learn.

    All that it learns goes in `weights`, whose values are numpy arrays or JSON values, so the
    core saves and loads any model. With `needs_training`, it cannot work while they are empty.
    """

    needs_training: ClassVar[bool] = False

    weights: Mapping[str, Any] = state(factory=dict)
