"""The commands `eval`, `train`, `compare` and `check`, and the functions behind them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from spkplug import Command, hookimpl
from spkplug_lab.commands import CheckCommand, CompareCommand, EvalCommand, TrainCommand

if TYPE_CHECKING:
    from spkplug_lab.api import *  # noqa: F403


@hookimpl
def spkplug_commands() -> list[type[Command]]:
    return [EvalCommand, TrainCommand, CompareCommand, CheckCommand]


def __getattr__(name: str) -> Any:
    """The names in `api`. They wait until use, since every start of spkplug imports this package."""
    if name.startswith("_"):  # Tools probe for these, and must not trigger the import.
        raise AttributeError(name)
    return getattr(import_module("spkplug_lab.api"), name)
