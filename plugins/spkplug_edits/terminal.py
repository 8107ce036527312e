"""`spkplug edit`: from its arguments to a record, and from a change to what is printed."""

import logging
import re
from argparse import Namespace
from collections.abc import Iterable

from spkplug import InputError, Registry, Result, print_table
from spkplug.cli.terminal import printable
from spkplug_align.speaker_times import NEAR
from spkplug_edits import store
from spkplug_edits.describing import clock
from spkplug_edits.history import edits_of
from spkplug_edits.records import Edit, Line, Merge, Move, Name, Reword, Split, Voice
from spkplug_edits.search import ids_called
from spkplug_edits.stored import load
from spkplug_edits.teaching import doubtful_lines
from spkplug_media.folders import as_text
from spkplug_outputs.shell import command_line
from spkplug_voices.enrolling import speakers_meant, time_of

log = logging.getLogger("spkplug")

MOST_SHOWN = 20


def run_edit(arguments: Namespace, registry: Registry) -> None:
    path = arguments.result
    result = load(path)
    if arguments.action == "history":
        steps = enumerate(edits_of(result), 1)
        return print_table(f"Edits of {result.recording}", (">", "Edit"), ((n, s.summary) for n, s in steps))
    if arguments.action == "doubtful":
        lines = doubtful_lines(result)
        return _print_lines("Lines to check first", result, lines[:MOST_SHOWN])
    if arguments.action == "undo":
        change = store.undo(path, registry=registry)
    else:
        voices, everywhere = getattr(arguments, "voices", None), not getattr(arguments, "only_here", False)
        record = _record(arguments, result)
        change = store.edit(path, record, voices=voices, everywhere=everywhere, registry=registry)
    print(printable(change.summary))
    if change.followed:
        _print_lines("Lines that followed", change.result, change.followed)
        print(printable(f"To take all of this back: {command_line('edit', path, 'undo')}"))
    for notice in change.notices:
        log.warning(notice)
    return None


def _record(arguments: Namespace, result: Result) -> Edit:
    if arguments.action == "name":
        return Name(_voice(result, arguments.speaker), as_text(arguments.name))
    if arguments.action == "merge":
        return Merge(_voice(result, arguments.speaker), _voice(result, arguments.into))
    index = _line_at(result, arguments.line, getattr(arguments, "speaker", None))
    line = Line.of(result, index)
    if arguments.action == "move":
        to = as_text(arguments.speaker)
        return Move(line, _voice(result, to) if to.startswith("@") or ids_called(result, to) else to)
    if arguments.action == "confirm":
        return Move.confirming(result, index)
    if arguments.action == "text":
        return Reword(line, as_text(arguments.text))
    if arguments.words:
        return Split(line, _position(as_text(arguments.words), line))
    return Split(line, time=time_of(arguments.line) if arguments.line.startswith("@") else None)


def _voice(result: Result, wanted: str) -> Voice:
    first, *others = speakers_meant(result, as_text(wanted))
    if others:
        ids = " and ".join(each.id for each in (first, *others))
        raise InputError(f"In {result.recording}, {ids} are all {wanted}. Give one of those ids.")
    return Voice.of(result, first.id)


def _line_at(result: Result, wanted: str, target: str | None) -> int:
    """Where two people talk at once, the line is the one that is not yet the `target`'s."""
    if number := re.fullmatch(r"#(\d{1,9})", wanted):
        if not 1 <= int(number[1]) <= len(result.segments):
            raise InputError(f"{result.recording} has no line {wanted}. It has {len(result.segments)} lines.")
        return int(number[1]) - 1
    time = time_of(wanted)
    distances = {  # Of two lines that touch, the time belongs to the one that starts there.
        index: (max(line.start - time, time - line.end, 0), time == line.end)
        for index, line in enumerate(result.segments)
        if line.start is not None and line.end is not None
    }
    if not distances:
        raise InputError(f"{result.recording} has no times. Give the line's number, such as '#3'.")
    if (least := min(distances.values()))[0] > NEAR:
        raise InputError(f"In {result.recording}, nobody talks at {wanted}. Give a time inside the line.")
    found = [index for index, distance in distances.items() if distance == least]
    theirs = ids_called(result, target) if target else set()
    found = [index for index in found if result.segments[index].speaker not in theirs] or found
    # A reply that lies wholly under a longer line has no other time to be picked by.
    inner = min(
        found, key=lambda index: (result.segments[index].end or 0) - (result.segments[index].start or 0)
    )
    if len(found) > 1:
        others = " or ".join(f"'#{index + 1}'" for index in found if index != inner)
        log.warning(
            f"Lines overlap at {wanted}, so the shortest is taken. For another, undo and give {others}."
        )
    return inner


def _position(words: str, line: Line) -> int:
    """The first place after the line's start where these words stand."""
    said, wanted = ([re.sub(r"\W", "", w).casefold() for w in text.split()] for text in (line.text, words))
    for position in range(1, len(said)):
        if said[position : position + len(wanted)] == wanted:
            return position
    raise InputError(f'"{words}" does not come after the first word of the line "{line.text}".')


def _print_lines(title: str, result: Result, indices: Iterable[int]) -> None:
    labels = result.labels()
    lines = ((index, result.segments[index]) for index in indices)
    rows = (
        (f"#{n + 1}", clock(s.start), clock(s.end), labels.get(s.speaker or "", ""), s.text) for n, s in lines
    )
    print_table(title, (">Line", ">Start", ">End", "Speaker", "Words"), rows)
