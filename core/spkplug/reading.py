"""Read a transcript or a label file with whichever format recognises it."""

from pathlib import Path

from spkplug.document import Document
from spkplug.errors import InputError
from spkplug.registry import Registry, default_registry
from spkplug.result import Result


def read(path: Path | str, recording: str | None = None, registry: Registry | None = None) -> Result:
    registry = registry or default_registry()
    document = Document.open(Path(path), recording)
    for cls in registry.formats.values():
        if document.path.suffix.lower() in cls.suffixes and cls().recognizes(document):
            return cls().read(document)
    raise InputError(f"{path}: not a transcript that spkplug knows. `spkplug list` shows the formats.")
