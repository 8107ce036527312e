"""The application: `pipeline.py` lists the stages that a recording goes through."""

from spkplug import Command, hookimpl
from spkplug_run.command import RunCommand


@hookimpl
def spkplug_commands() -> list[type[Command]]:
    return [RunCommand]
