"""Change what a cue shows without disturbing its styling. Offsets count the characters that show."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from spkplug import Segment
from spkplug_formats.markup import Piece, escape, plain, text_of
from spkplug_formats.values import one_line

Label = tuple[int, int, str]


class Part(NamedTuple):
    """One speaker's share of a cue: where it starts, and the start, end and name of its label there."""

    segment: Segment
    at: int
    label: Label | None


class Edit(NamedTuple):
    start: int
    end: int
    new: Piece


def unlabelled(text: str, labels: Sequence[Label]) -> str:
    """The text with spaces over its labels, so that the rest keeps its place."""
    for start, end, _ in labels:
        text = text[:start].ljust(end) + text[end:] if 0 <= start <= end <= len(text) else text
    return text


def locate(pieces: list[Piece], labels: Sequence[Label], segments: Sequence[Segment]) -> list[Part] | None:
    """Where each segment lies in a cue, or None if their words do not add up to it."""
    text = text_of(pieces)
    labels = sorted(label for label in labels if 0 <= label[0] <= label[1] <= len(text))
    shown, words = unlabelled(text, labels), [one_line(segment.text).split() for segment in segments]
    letters = ["".join(each) for each in words]
    if "".join(shown.split()) != "".join(letters):
        return None
    if len(segments) == 1:
        offsets = [len(shown) - len(shown.lstrip())]
    else:
        offsets = [found.start() for found in re.finditer(r"\S", shown)]
    parts, count, waiting = [], 0, labels[::-1]
    for segment, own, said in zip(segments, words, letters, strict=True):
        begin = offsets[count] if count < len(offsets) else len(text)
        count += len(said)
        end = offsets[count - 1] if said and count < len(offsets) else len(text)
        if said and shown[begin : end + 1].split() != own:  # The same letters, spaced otherwise.
            return None
        label = waiting.pop() if waiting and waiting[-1][0] <= end else None
        parts.append(Part(segment, min(begin, label[0]) if label else begin, label))
    return parts


def spliced(pieces: list[Piece], edits: Sequence[Edit], dialect: str) -> list[Piece]:
    """The pieces, with spans of the text replaced. Tags inside a span stay."""
    written: list[Piece] = []
    waiting = sorted(edits, key=lambda edit: edit.start)[::-1]
    at = done = 0
    for piece in pieces:
        end = at + len(piece.text)
        if not piece.text or (done <= at and not (waiting and waiting[-1].start < end)):
            written.append(piece)
        else:
            done = max(at, done)
            while waiting and waiting[-1].start < end:
                edit = waiting.pop()
                if edit.start > done:
                    written.append(plain(piece.text[done - at : edit.start - at], dialect))
                place = len(written)
                while edit.start == edit.end and place and written[place - 1].opens_emphasis:
                    place -= 1  # A new name takes no part in the line's italics.
                written.insert(place, edit.new)
                done = max(done, edit.end)
            if done < end:
                written.append(plain(piece.text[done - at :], dialect))
        at = end
    return written


def edited(pieces: list[Piece], edits: Sequence[Edit], dialect: str) -> str:
    """The markup after the edits."""
    markup = "".join(piece.source for piece in spliced(pieces, edits, dialect))
    if dialect == "ass":
        return markup.replace("\n", "\\N")
    # A blank line would end the cue, and an arrow would start one.
    lines = (line.rstrip() for line in markup.replace("-->", escape("-->", dialect)).splitlines())
    return "\n".join(line for line in lines if line)
