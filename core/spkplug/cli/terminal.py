"""Tables, notices and progress. What users and files say is never read as markup or control codes."""

import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.console import Console

T = TypeVar("T")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: object) -> str:
    return _CONTROL.sub("\ufffd", str(text))


def summary_of(cls: type) -> str:
    return (cls.__doc__ or "").strip().partition("\n")[0]


def console(stderr: bool = False) -> "Console":
    """A rich console that takes strings literally."""
    from rich.console import Console

    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = 200  # In a pipe, whole names matter more than short lines.
    return made


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """To standard output. A column whose name starts with ">" is aligned right."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        justify_right = column.startswith(">")
        table.add_column(column.lstrip(">"), justify="right" if justify_right else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    out = console()
    out.print(printable(title), style="bold")
    out.print(table, "")


def progress(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Yield `items`, with a bar on standard error if that is a terminal."""
    if sys.stderr.isatty() and total > 1:
        from rich import progress as bars

        columns = (
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
        )
        times = (bars.TimeElapsedColumn(), bars.TimeRemainingColumn())
        with bars.Progress(
            *columns, *times, console=console(True), transient=True, redirect_stdout=False
        ) as bar:
            yield from bar.track(items, total, description=printable(description))
    else:
        yield from items


class Notices(logging.Handler):
    """Looks up standard error each time, since a progress bar replaces it for a while."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "error: " if record.levelno >= logging.ERROR else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr)
