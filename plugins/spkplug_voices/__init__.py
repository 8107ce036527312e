"""The voice library, enrolment, and linking voices across recordings."""

from spkplug import Command, hookimpl
from spkplug_voices.command import EnrollCommand


@hookimpl
def spkplug_commands() -> list[type[Command]]:
    return [EnrollCommand]
