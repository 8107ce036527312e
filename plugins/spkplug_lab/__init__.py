"""The commands `eval`, `train`, `compare` and `check`. `__init__.pyi` lists the functions behind them."""

import lazy_loader

from spkplug import Command, hookimpl
from spkplug_lab.commands import CheckCommand, CompareCommand, EvalCommand, TrainCommand

# Without lazy_loader's `__dir__`: pluggy looks for hooks under every name that `dir` gives.
__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)


@hookimpl
def spkplug_commands() -> list[type[Command]]:
    return [EvalCommand, TrainCommand, CompareCommand, CheckCommand]
