"""A file, decoded and parsed once however many formats look at it."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import attrs

from spkplug.errors import InputError, UsageError
from spkplug.files import reading

# Ten hours of the wordiest recogniser's JSON take about 50 MB, and nest 10 deep.
MAX_BYTES = 200_000_000
MAX_NESTING = 100
# Below this, chardet has too few letters to tell the code pages apart ("Hélène" or "Hélčne").
MIN_CONFIDENCE = 0.05


def check_encoding(name: str | None) -> None:
    try:
        b"text".decode(name or "utf-8", "replace")
    except (LookupError, ValueError):
        raise UsageError(f"--encoding {name}: no such encoding. Give one such as utf-8 or cp1252.") from None


@attrs.frozen(slots=False)
class Document:
    """A text format reads `text` or `json`, and a binary format reads `data`.

    `recording` picks one from a file that holds several. `encoding` is for a file that is not Unicode.
    A `name_list` is too short for chardet to be sure of, so it may be in Western Excel's code page.
    """

    path: Path
    _content: str | bytes = attrs.field(alias="text", repr=False)
    recording: str
    encoding: str | None = None
    name_list: bool = False

    @classmethod
    def open(
        cls, path: Path, recording: str | None = None, *, encoding: str | None = None, name_list: bool = False
    ) -> Self:
        check_encoding(encoding)
        with reading(path):
            if path.stat().st_size > MAX_BYTES:
                limit = f"{MAX_BYTES // 10**6} MB"
                raise InputError(f"{path}: larger than {limit}, the limit for a transcript. Split it.")
            if not path.is_file():
                raise InputError(f"{path}: not a file. Give the transcript itself.")
            return cls(path, path.read_bytes(), recording or path.stem, encoding, name_list)

    @property
    def data(self) -> bytes:
        return self._content if isinstance(self._content, bytes) else self._content.encode(errors="replace")

    @cached_property
    def text(self) -> str:
        """Lines end in `\\n`. Files joined with `cat` have a byte order mark at each seam, which goes."""
        text = self._content if isinstance(self._content, str) else self._decoded(self._content)
        return text.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")

    def _decoded(self, data: bytes) -> str:
        # UTF-8 comes first, since chardet takes a long file with one stray byte for a code page.
        utf8, is_json = data.decode("utf-8", "replace"), self.path.suffix.lower() == ".json"
        strays, accented = utf8.count("\ufffd"), len(utf8) - len(utf8.encode("ascii", "ignore"))
        is_utf8 = 2 * strays <= accented and "\0" not in utf8 and "\x1b$" not in utf8  # UTF-16, ISO-2022
        if is_utf8 and (is_json or not strays):
            return utf8
        encoding = "UTF-8" if is_utf8 else _detected(data, self.name_list) or ""
        if is_utf8 or not encoding.lower().startswith("utf"):
            encoding = self.encoding or ("UTF-8" if is_json else encoding)
        advice = f"Save it as UTF-8, or give --encoding (such as {'utf-8' if is_utf8 else 'cp1252'})."
        if not encoding:
            cause = "not a text file" if "\0" in utf8 else "too little text to tell its encoding"
            raise self.error(f"{cause}. {advice}")
        try:
            return data.decode(encoding, "replace" if is_utf8 and self.encoding else "strict")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise self.error(f"a byte is not valid {encoding}. {advice}", line) from None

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


def _detected(data: bytes, name_list: bool) -> str | None:
    from chardet import EncodingEra, detect_all

    for guess in detect_all(data, True, encoding_era=EncodingEra.MODERN_WEB, max_bytes=MAX_BYTES):
        if guess["confidence"] >= MIN_CONFIDENCE or (name_list and guess["encoding"] == "Windows-1252"):
            return guess["encoding"]
    return None


def _nesting(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if type(item) in (dict, list)]:
        depth += 1
        level = [child for item in level for child in (item.values() if type(item) is dict else item)]
    return depth
