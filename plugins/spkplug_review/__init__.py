"""Results in a browser: `spkplug review` to mend them, and the `html` format to share them."""

from spkplug import Command, Format, hookimpl
from spkplug_review.command import Review
from spkplug_review.pages import Html

__all__ = ["Html"]


@hookimpl
def spkplug_formats() -> list[type[Format]]:
    return [Html]


@hookimpl
def spkplug_commands() -> list[type[Command]]:
    return [Review]
