"""Subcommands of `spkplug`."""

from abc import ABC, abstractmethod
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from spkplug.registry import Registry


class Command(ABC):
    """Subclasses set `name`. The first line of the docstring shows in `spkplug --help`."""

    kind: ClassVar[str] = "command"
    name: ClassVar[str]

    @abstractmethod
    def configure(self, parser: ArgumentParser) -> None:
        """Add the arguments. This runs at every start, so leave heavy imports to `run`."""

    @abstractmethod
    def run(self, arguments: Namespace, registry: "Registry") -> int:
        """Do the work and return the exit status."""
