"""What all five kinds of component share: a name, and options that are attrs fields."""

from abc import ABC
from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

import attrs

T = TypeVar("T")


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
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    version: ClassVar[int] = 1

    @classmethod
    def option_fields(cls) -> "list[attrs.Attribute[Any]]":
        return [field for field in attrs.fields(cls) if field.init and field.metadata.get("option", True)]

    def options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in self.option_fields()}

    def prepare(self) -> None:
        """Get ready for work, or raise `UnavailableError` to say what is missing."""
        return


@attrs.frozen(kw_only=True, slots=False)
class Trainable(Component):
    """A component that may learn.

    All that it learns goes in `weights`, whose values are numpy arrays or JSON values, so the
    core saves and loads any model. With `needs_training`, it cannot work while they are empty.
    """

    needs_training: ClassVar[bool] = False

    weights: Mapping[str, Any] = state(factory=dict)
