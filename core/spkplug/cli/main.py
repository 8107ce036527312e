"""The `spkplug` command: `list`, and the subcommands that plugins add."""

import inspect
import io
import logging
import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib.metadata import version

from spkplug.base.command import Command
from spkplug.cli.list import ListCommand
from spkplug.cli.terminal import Notices
from spkplug.errors import PluginError, SpkplugError, UsageError, described
from spkplug.registry import Registry, default_registry

log = logging.getLogger("spkplug")


def main(argv: Sequence[str] | None = None, registry: Registry | None = None) -> int:
    """Return the exit status: 0, 1 if something failed, or 2 for options that do not fit together."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # Results are UTF-8 in any locale.
    registry = registry or default_registry()
    notices, level = Notices(), log.level
    log.addHandler(notices)
    log.setLevel(logging.INFO)
    try:
        status = _dispatch(argv, registry)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # As after `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (SpkplugError, OSError) as error:
        log.error(error)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        log.warning("Interrupted. Run the same command again to resume.")
        return 130
    finally:
        log.removeHandler(notices)
        log.setLevel(level)


def _dispatch(argv: Sequence[str] | None, registry: Registry) -> int:
    parser = ArgumentParser(
        prog="spkplug",
        description="Who speaks when, by name.",
        epilog="`spkplug COMMAND --help` gives its options and examples.",
    )
    parser.add_argument("--version", action="store_true", help="Show the version and exit.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", dest="subcommand")
    commands: dict[str, Command] = {}
    for cls in sorted((ListCommand, *registry.of_kind("command").values()), key=lambda cls: cls.position):
        try:
            if cls.name in commands:
                raise PluginError("spkplug has a command of that name")
            command, own = cls(), ArgumentParser(add_help=False)
            command.configure(own)
        except (Exception, SystemExit) as error:
            registry.broken[f"command {cls.name}"] = described(error)
            continue
        commands[cls.name] = command
        summary, _, rest = inspect.cleandoc(cls.__doc__ or "").partition("\n")
        own = subparsers.add_parser(cls.name, help=summary.replace("%", "%%"), description=summary)
        own.epilog, own.formatter_class = rest.strip(), RawDescriptionHelpFormatter
        command.configure(own)
    first = next(iter(sys.argv[1:] if argv is None else argv), "")
    if first not in commands and (failure := registry.broken.get(f"command {first}")):
        raise PluginError(f"The command {first} is broken: {failure}")
    try:
        arguments = parser.parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    if arguments.subcommand:
        return _run(commands[arguments.subcommand], arguments, registry)
    if arguments.version:
        print(f"spkplug {version('spkplug')}")
        return 0
    parser.print_help()
    return 2


def _run(command: Command, arguments: Namespace, registry: Registry) -> int:
    try:
        return command.run(arguments, registry) or 0
    except (SpkplugError, OSError):
        raise
    except Exception as error:
        if os.environ.get("SPKPLUG_DEBUG"):
            raise
        raise PluginError(
            f"The command {command.name} failed: {error!r}. Set SPKPLUG_DEBUG=1 for a traceback."
        ) from error
