"""`spkplug list`."""

import json
import shutil
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from typing import Any

from spkplug.base.command import Command
from spkplug.base.component import Component
from spkplug.base.format import Format
from spkplug.cli.terminal import printable, summary_of
from spkplug.hookspec import KINDS
from spkplug.registry import Registry


class ListCommand(Command):
    """Show the installed components, their options, and any broken plugins."""

    name = "list"
    position = 50

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="Print JSON instead of a list to read.")

    def run(self, arguments: Namespace, registry: Registry) -> int:
        listed = {f"{kind}s": [_entry(cls) for cls in registry.of_kind(kind).values()] for kind in KINDS}
        broken = [{"name": name, "error": error} for name, error in registry.broken.items()]
        if arguments.json:
            print(json.dumps(listed | {"broken": broken}, indent=1, ensure_ascii=False, default=str))
            return 0
        for title, entries in listed.items():
            _print_section(title.capitalize(), {entry["name"]: _lines(entry) for entry in entries})
        if broken:
            _print_section("Broken plugins", {name: [error] for name, error in registry.broken.items()})
        return 0


def _entry(cls: type[Component]) -> dict[str, Any]:
    defaults = cls().options()
    entry: dict[str, Any] = {
        "name": cls.name,
        "description": summary_of(cls),
        "module": cls.__module__,
        "options": [
            {"name": field.name, "default": defaults[field.name], "help": field.metadata.get("help", "")}
            for field in cls.option_fields()
        ],
    }
    if issubclass(cls, Format):
        entry |= {"suffixes": cls.suffixes, "read": cls.can_read(), "write": cls.can_write()}
    return entry


def _lines(entry: dict[str, Any]) -> list[str]:
    lines = [entry["description"]]
    if "suffixes" in entry:
        abilities = [ability for ability in ("read", "write") if entry[ability]]
        lines[0] += f" ({' '.join(entry['suffixes'])}; {', '.join(abilities)})"
    return lines + [f"  {each['name']}={each['default']!r}  {each['help']}" for each in entry["options"]]


def _print_section(title: str, rows: dict[str, list[str]]) -> None:
    """Not a table from rich, which would make the command a fifth slower."""
    margin = max(map(len, rows), default=0) + 4
    width = max(shutil.get_terminal_size().columns - margin, 30) if sys.stdout.isatty() else sys.maxsize
    print(title)
    for name, lines in rows.items():
        wrapped = [part for line in lines for part in textwrap.wrap(line, width, subsequent_indent="    ")]
        print(printable(f"  {name}".ljust(margin) + ("\n" + " " * margin).join(wrapped)))
    print()
