"""Times, text and lists as files spell them. A `ValueError` here reaches the user with the file's name."""

import re
import reprlib
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice, pairwise
from typing import Any

from spkplug import Document, Seconds

MAX_HOURS = 1000
# Whisper may stretch one word over 30 s of music. Times slower than this are milliseconds.
_WHISPER_WINDOW, _SLOWEST_WORD = 30, 40
# Nobody says ten words a second, nor takes ten seconds over each.
_FASTEST_CENTISECONDS = 10
CLOCK = r"(?:\d{1,4}:)?\d{1,4}:\d{1,2}(?:[.,]\d{1,9})?"
# Thousands as a spreadsheet groups them, where the decimal mark leaves no doubt: 1,265.5 or 1.265,5.
GROUPED = r"\d{1,3}(?:(?:[,'’ \xa0\u202f]\d{3}){1,3}\.|(?:[.'’ \xa0\u202f]\d{3}){1,3},)\d{1,20}"
_UNPRINTABLE = re.compile("\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff]")
# Servers wrap a recogniser's answer in an object with one of these keys, beside a status or a job id.
_WRAPPERS = (
    "result",
    "results",
    "output",
    "data",
    "response",
    "body",
    "transcript",
    "transcription",
    "segments",
)
_CONTENTS = ("segments", "transcription", "utterances", "words", "chunks", "monologues", "sentences", "lines")
_MISSING = frozenset({"", "<na>", "nan", "null", "none", "n/a"})


def printable(text: str) -> str:
    """With composed accents, and without what steers a terminal or what UTF-8 cannot hold."""
    return unicodedata.normalize("NFC", text if text.isprintable() else _UNPRINTABLE.sub("", text))


def one_line(value: Any) -> str:
    if isinstance(value, dict | list):
        raise ValueError(f"expected text, but found {reprlib.repr(value)}.")
    return "" if value is None else " ".join(printable(str(value)).split())


def label(value: Any) -> str | None:
    """A speaker's id. The number 0 is one, and 0.0 is the same."""
    return one_line(int(value) if isinstance(value, float) and value.is_integer() else value) or None


def seconds(value: Any, unit: float = 1.0) -> Seconds | None:
    """A number of `unit`s, or a clock time, or None where the file gives no time. Never negative."""
    if type(value) is float and unit == 1 and 0 <= value <= MAX_HOURS * 3600:
        return value
    if value is None or (isinstance(value, str) and value.strip().lower() in _MISSING):
        return None
    try:
        if isinstance(value, str):
            text = unicodedata.normalize("NFKC", value).strip().removesuffix("s")
            parts = _ungrouped(text).replace(",", ".").split(":")
            time = sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))
            time *= unit if len(parts) == 1 else 0 if parts[0].startswith("-") else 1
        else:
            time = float(value) * unit
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{reprlib.repr(value)} is not a time.") from None
    if not abs(time) <= MAX_HOURS * 3600:
        raise ValueError(f"the time {reprlib.repr(value)} is past the limit of {MAX_HOURS} hours.")
    return round(max(time, 0.0), 6)


def _ungrouped(number: str) -> str:
    if len(number) < 7 or not re.fullmatch(GROUPED, number):
        return number
    return re.sub(r"\D(?=\d*\D)", "", number)


def required_seconds(value: Any) -> Seconds:
    if (time := seconds(value)) is None:
        raise ValueError("a time is missing.")
    return time


def time_unit(rows: Iterable[tuple[Any, Any, Any]], slowest_centiseconds: float = 65) -> float:
    """Seconds, centiseconds or milliseconds, by how long a word lasts in rows of start, end and text."""
    lengths, sizes, starts = [], [], []
    for start, end, said in islice(rows, 200):
        try:
            starts.append(float(start))
            length = float(end) - float(start)
        except (TypeError, ValueError, OverflowError):
            continue
        if text := one_line(said):
            lengths.append(length)
            sizes.append(max(len(text.split()), len(text) / 6))
    paces = [length / size for length, size in zip(lengths, sizes, strict=True)]
    whole = all(time.is_integer() for time in (*starts, *lengths))
    telling = whole and sum(sizes) >= 2 and _median(lengths) != _WHISPER_WINDOW
    if telling and _FASTEST_CENTISECONDS < _median(paces) <= slowest_centiseconds:
        return 0.01
    if not paces and len(starts) > 2 and whole:
        paces = [(after - before) / 10 for before, after in pairwise(starts)]  # Take ten words to a turn.
    return 0.001 if paces and _median(paces) > _SLOWEST_WORD else 1.0


def _median(values: list[float]) -> float:
    return sorted(values)[len(values) // 2]


def probability(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number <= 1 else None


def clock(time: Seconds, point: str = ".", digits: int = 3, hour_digits: int = 2) -> str:
    whole, fraction = divmod(round(max(time, 0) * 10**digits), 10**digits)
    text = f"{whole // 3600:0{hour_digits}d}:{whole // 60 % 60:02d}:{whole % 60:02d}"
    return f"{text}{point}{fraction:0{digits}d}" if digits else text


def table(value: Any) -> dict[str, Any]:
    """A JSON object; null is an empty one."""
    if value is not None and not isinstance(value, dict):
        raise ValueError(f"expected an object, but found {reprlib.repr(value)}.")
    return value or {}


def tables(value: Any) -> list[dict[str, Any]]:
    """A JSON list of objects; null is an empty one."""
    if value is not None and not isinstance(value, list):
        raise ValueError(f"expected a list, but found {reprlib.repr(value)}.")
    return [table(item) for item in value or () if item is not None]


def first(item: dict[str, Any], *keys: str) -> Any:
    """The value of the first of `keys` that has one."""
    for key in keys:
        if (value := item.get(key)) is not None:
            return value
    return None


def top(document: Document, *keys: str) -> Any:
    """The JSON value at a path of keys, or None if the document has another shape."""
    value = document.json if document.text and not document.text.isspace() else None
    value = _unwrapped(value) or value
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _unwrapped(value: Any, depth: int = 3) -> Any:
    """The object that holds a transcript's lists, at the top or inside a server's wrappers."""
    if isinstance(value, list):
        return _unwrapped(value[0], 0) if len(value) == 1 and "segments" in _keys(value[0]) else value
    if not isinstance(value, dict):
        return None
    if any(isinstance(value.get(key), list) for key in _CONTENTS) or (
        {"channels", "items"} & _keys(value.get("results"))
    ):
        return value
    inner = (_unwrapped(value.get(key), depth - 1) for key in _WRAPPERS if depth)
    return next(filter(None, inner), None)


def _keys(value: Any) -> set[str]:
    return set(value) if isinstance(value, dict) else set()


@contextmanager
def on_line(document: Document, number: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise document.error(f"{error} Mend or remove the line.", number) from error
