"""Export a result, or the lines that a search found. Each function gives a file's name and its bytes."""

from collections.abc import Sequence
from pathlib import Path

from spkplug import Format, InputError, Registry, Result
from spkplug_edits.export import joined_audio, written
from spkplug_edits.search import Found
from spkplug_outputs.outputs import rendered


def exported(result: Result, path: Path, format_name: str, registry: Registry) -> tuple[str, bytes]:
    """As it would be written beside the result at `path`, so that it holds no absolute path."""
    format = registry.create(Format, format_name)
    destination = path.with_name(path.stem + format.suffixes[0])
    return destination.name, _as_bytes(rendered(format, result, destination))


def found_file(found: Sequence[Found], query: str, format_name: str, registry: Registry) -> tuple[str, bytes]:
    if not found:
        raise InputError("No line matches, so there is nothing to export.")
    if format_name == "wav":
        return f"{query}.wav", joined_audio(found)
    format = registry.create(Format, format_name)
    return query + format.suffixes[0], _as_bytes(written(found, format, found[0].path))


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content
