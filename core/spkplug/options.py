"""Set a component's options from `--set` text or from a model file's JSON."""

import json
import math
from collections.abc import Mapping
from typing import Any, TypeVar

import attrs

from spkplug.base.component import Component
from spkplug.errors import UsageError

C = TypeVar("C", bound=Component)


def with_options(component: C, options: Mapping[str, Any]) -> C:
    """A copy with `options` set, each read as the type of its field."""
    defaults = {field.name: _typed_default(field) for field in component.option_fields()}
    for name, value in options.items():
        where = f"The {component.kind} {component.name}"
        if name not in defaults:
            raise UsageError(f"{where} has no option {name!r}. It has: {', '.join(defaults) or 'none'}.")
        try:
            component = attrs.evolve(component, **{name: _parsed(value, defaults[name])})
        except (TypeError, ValueError) as error:
            raise UsageError(f"{where} cannot take {name}={value}: {error.args[0]}") from error
    return component


def _typed_default(field: "attrs.Attribute[Any]") -> Any:
    """`power: float = option(1, ...)` takes fractions, although its default is whole."""
    if "float" not in str(field.type):
        return field.default
    if isinstance(field.default, tuple):
        return tuple(float(each) if type(each) is int else each for each in field.default) or (0.0,)
    return float(field.default) if type(field.default) is int else field.default


def _parsed(value: Any, default: Any) -> Any:
    if isinstance(value, list):
        return tuple(value)
    if not isinstance(value, str) or isinstance(default, str):
        return value
    if isinstance(default, bool):
        if value.lower() not in ("true", "false"):
            raise ValueError("expected true or false")
        return value.lower() == "true"
    if isinstance(default, int | float):
        if not math.isfinite(number := type(default)(value)):
            raise ValueError("expected a finite number")
        return number
    if isinstance(default, tuple):
        items = (item.strip() for item in value.split(",") if item.strip())
        return tuple(_parsed(item, default[0] if default else "") for item in items)
    try:
        return json.loads(value)
    except ValueError:
        return value
