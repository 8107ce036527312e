"""Subcommands of `spkplug`."""

from abc import ABC, abstractmethod
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from spkplug.registry import Registry


class Command(ABC):
    """Subclasses set `name`. The first line of the docstring shows in `spkplug --help`.

    The rest of the docstring, such as examples, ends the command's own help. Low `position`s come first.
    """

    kind: ClassVar[str] = "command"
    name: ClassVar[str]
    position: ClassVar[int] = 100

    @abstractmethod
    def configure(self, parser: ArgumentParser) -> None:
        """Add the arguments. This runs at every start, so leave heavy imports to `run`."""

    @abstractmethod
    def run(self, arguments: Namespace, registry: "Registry") -> int:
        """Do the work and return the exit status."""
