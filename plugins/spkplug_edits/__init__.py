"""Edits to a stored result, what they teach, and search across results."""

from spkplug import Command, hookimpl
from spkplug_edits.commands import EditCommand, FindCommand


@hookimpl
def spkplug_commands() -> list[type[Command]]:
    return [EditCommand, FindCommand]
