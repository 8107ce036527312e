"""A text file, decoded and parsed once however many formats look at it."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs


@attrs.frozen(slots=False)
class Document:
    """`recording` says which one is wanted from a file that holds several."""

    path: Path
    text: str
    recording: str

    @classmethod
    def open(cls, path: Path, recording: str | None = None) -> "Document":
        from charset_normalizer import from_path

        return cls(path, str(from_path(path).best()), recording or path.stem)

    @cached_property
    def json(self) -> Any:
        return json.loads(self.text)
