"""Read a transcript or a label file with whichever format recognises it."""

import enum
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeVar

import attrs

from spkplug.arrays import Seconds
from spkplug.base.format import Format
from spkplug.document import Document, check_encoding
from spkplug.errors import InputError, PluginError, SpkplugError, described
from spkplug.registry import Registry, default_registry
from spkplug.result import Result

T = TypeVar("T")


class _NoTranscriptError(InputError):
    """A sound file of some other kind."""


class Timing(enum.IntEnum):
    """How finely a transcript is timed; more is better."""

    UNTIMED = 0
    CUES = 1
    WORDS = 2

    @classmethod
    def of(cls, result: Result) -> "Timing":
        timed = [segment for segment in result.segments if segment.start is not None]
        if not timed:
            return cls.UNTIMED
        by_word = sum(any(word.start is not None for word in segment.words) for segment in timed)
        return cls.WORDS if 2 * by_word >= len(timed) else cls.CUES


@attrs.frozen
class Probe:
    """What a file holds: words, bare speaker labels, or neither, in which case `problem` says why.

    A `format` with no `kind` is a file in that format that could not be read.
    """

    kind: Literal["transcript", "labels"] | None = None
    timing: Timing = Timing.UNTIMED
    format: str | None = None
    result: Result | None = None
    problem: str | None = None


def read(
    path: Path | str,
    recording: str | None = None,
    registry: Registry | None = None,
    encoding: str | None = None,
) -> Result:
    """`recording` names the result, and picks it from a file that holds several. It defaults to the stem."""
    return _read(Document.open(Path(path), recording, encoding=encoding), registry)


def read_all(path: Path | str, registry: Registry | None = None, encoding: str | None = None) -> list[Result]:
    """Every recording in a file, each under the name that the file gives it, or else under its stem."""
    document = Document.open(Path(path), encoding=encoding)
    reader = _reader(document, registry)
    return _call(reader, reader.read_all, document)


def read_text(text: str, suffix: str, recording: str, registry: Registry | None = None) -> Result:
    """Read text that has no file, such as a media's subtitle track, as if its name ended in `suffix`."""
    return _read(Document(Path(recording + suffix), text, recording), registry)


def read_uem(path: Path | str, encoding: str | None = None) -> dict[str, list[tuple[Seconds, Seconds]]]:
    """The spans to score, by recording, from lines of `recording channel start end`."""
    document = Document.open(Path(path), encoding=encoding)
    spans: dict[str, list[tuple[Seconds, Seconds]]] = {}
    for number, line in enumerate(document.text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith((";", "#")):
            continue
        try:
            recording, _, *times = line.strip().rsplit(None, 3)
            start, end = (float(time.replace(",", ".")) for time in times)
        except ValueError:
            raise document.error("a UEM line is `recording channel start end`.", number) from None
        if not 0 <= start <= end < float("inf"):
            raise document.error(f"{start} to {end} is not a span of seconds.", number)
        spans.setdefault(recording, []).append((start, end))
    return spans


def readable(path: Path | str, registry: Registry | None = None) -> bool:
    """Whether some format reads files with this suffix. The file is not opened."""
    return bool(_by_suffix(Path(path), registry))


def probe(
    path: Path | str,
    recording: str | None = None,
    registry: Registry | None = None,
    encoding: str | None = None,
) -> Probe:
    """Never raises for a bad file. It opens only a `readable` one, and hands back what it read."""
    check_encoding(encoding)
    if not (candidates := _by_suffix(Path(path), registry)):
        return Probe(problem=f"{path}: no format reads files with this suffix.")
    name = candidates[-1].name  # Until the content says better: a truncated file is still a transcript.
    try:
        document = Document.open(Path(path), recording, encoding=encoding)
        reader = _reader(document, registry)
        name = reader.name
        result = _call(reader, reader.read, document)
    except SpkplugError as error:
        return Probe(format=None if isinstance(error, _NoTranscriptError) else name, problem=str(error))
    bare = reader.labels_only or (result.segments and not any(segment.text for segment in result.segments))
    return Probe("labels" if bare else "transcript", Timing.of(result), reader.name, result)


def _read(document: Document, registry: Registry | None) -> Result:
    reader = _reader(document, registry)
    return _call(reader, reader.read, document)


def _readers(registry: Registry | None) -> list[type[Format]]:
    return [cls for cls in (registry or default_registry()).of_kind("format").values() if cls.can_read()]


def _by_suffix(path: Path, registry: Registry | None) -> list[type[Format]]:
    return [cls for cls in _readers(registry) if path.name.lower().endswith(cls.suffixes)]


def _reader(document: Document, registry: Registry | None) -> Format:
    # Later plugins are asked first, so that a shipped catch-all, such as `txt`, hides none of theirs.
    for cls in reversed(_by_suffix(document.path, registry)):
        reader = cls()
        if _call(reader, reader.recognizes, document):
            return reader
    known = sorted({"." + suffix.split(".")[-1] for cls in _readers(registry) for suffix in cls.suffixes})
    if not document.data.strip(b"\xef\xbb\xbf \t\r\n"):
        cause = "the file is empty. Export the transcript again."
    elif document.path.suffix.lower() in known:
        cause = "holds no transcript that spkplug knows. `spkplug list` shows the formats."
    else:
        cause = f"not named like a transcript. spkplug reads {', '.join(known)}."
    raise _NoTranscriptError(f"{document.path}: {cause}")


def _call(reader: Format, method: Callable[[Document], T], document: Document) -> T:
    try:
        return method(document)
    except SpkplugError:
        raise
    except ValueError as error:
        raise InputError(f"{document.path}: cannot be read as {reader.name}: {error}") from error
    except Exception as error:
        raise PluginError(
            f"{document.path}: the format {reader.name} failed ({described(error)})."
        ) from error
