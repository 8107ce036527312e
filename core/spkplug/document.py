"""A text file, decoded and parsed once however many formats look at it."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import attrs

from spkplug.errors import InputError
from spkplug.files import reading

# Ten hours of the wordiest recogniser's JSON take about 50 MB, and nest 10 deep.
MAX_BYTES = 200_000_000
MAX_NESTING = 100
# Below this, too few letters tell the code pages apart ("Hélène" or "Hélčne"), and Western is likeliest.
TELLING_CONFIDENCE = 0.05


def _plain_newlines(text: str) -> str:
    # Files joined with `cat` have a byte order mark at each seam.
    return text.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


@attrs.frozen(slots=False)
class Document:
    """`recording` says which one is wanted from a file that holds several. Lines end in `\\n`."""

    path: Path
    text: str = attrs.field(converter=_plain_newlines, repr=False)
    recording: str

    @classmethod
    def open(cls, path: Path, recording: str | None = None) -> Self:
        from chardet import EncodingEra, detect

        with reading(path):
            if path.stat().st_size > MAX_BYTES:
                limit = f"{MAX_BYTES // 10**6} MB"
                raise InputError(f"{path}: larger than {limit}, the limit for a transcript. Split it.")
            if not path.is_file():
                raise InputError(f"{path}: not a file. Give the transcript itself.")
            data = path.read_bytes()
        found = detect(data, encoding_era=EncodingEra.MODERN_WEB, max_bytes=MAX_BYTES)
        if found["encoding"] is None:
            raise InputError(f"{path}: not a text file. Export the transcript as text, in UTF-8.")
        encoding = found["encoding"] if found["confidence"] >= TELLING_CONFIDENCE else "cp1252"
        return cls(path, data.decode(encoding, "replace"), recording or path.stem)

    @cached_property
    def json(self) -> Any:
        """The text as JSON, with null for NaN, which WhisperX writes for a word it cannot time."""
        too_deep = f"nested more than {MAX_NESTING} deep, which no transcript is."
        try:
            value = json.loads(self.text, parse_constant=lambda _: None, strict=False)
        except json.JSONDecodeError as error:
            cause = f"not valid JSON ({error.msg}). Mend it, or export it again."
            raise self.error(cause, error.lineno) from error
        except ValueError as error:
            raise self.error("holds a number too long to read. Export it again.") from error
        except RecursionError:
            raise self.error(too_deep) from None
        if _nesting(value) > MAX_NESTING:
            raise self.error(too_deep)
        return value

    def error(self, cause: str, line: int | None = None) -> InputError:
        """An error to raise, which names this file and the line."""
        return InputError(f"{self.path}, line {line}: {cause}" if line else f"{self.path}: {cause}")


def _nesting(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if type(item) in (dict, list)]:
        depth += 1
        level = [child for item in level for child in (item.values() if type(item) is dict else item)]
    return depth
