"""The paragraphs of a Word document, as they read once its tracked changes are accepted.

python-docx would unpack every part of any size, and it skips text that was inserted with tracking on.
"""

import io
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from spkplug import Document
from spkplug_formats.values import CLOCK, one_line

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# Teams' markup, the wordiest, takes about 2 MB for an hour of talk. Parsing takes ten times the size.
MAX_XML_BYTES = 50_000_000
_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
_NOT_IN_THE_FLOW = frozenset({"pPr", "rPr", "del", "moveFrom", "drawing", "pict", "AlternateContent"})
_COLUMN_HEADING = re.compile(r"text|transcript(?:ion)?|dialogue|words|content|utterance", re.IGNORECASE)


class Block(NamedTuple):
    """A paragraph, or a row of a table. `style` is the id of its style."""

    style: str
    text: str

    @property
    def is_heading(self) -> bool:
        return self.style.lower().startswith(("title", "subtitle", "heading"))


def main_part(document: Document) -> bytes | None:
    """The XML that holds a Word document's text, or None for any other file."""
    import zipfile
    import zlib

    if document.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise document.error("has a password, or is an old .doc. In Word, save it as .docx without one.")
    if not document.data.startswith(b"PK"):
        return None
    try:
        with zipfile.ZipFile(io.BytesIO(document.data)) as archive:
            parts = [
                part for part in archive.infolist() if re.fullmatch(r"word/document\d*\.xml", part.filename)
            ]
            if not parts:
                return None
            if parts[0].file_size > MAX_XML_BYTES:
                limit = f"{MAX_XML_BYTES // 10**6} MB"
                raise document.error(f"its text unpacks to more than {limit}, the limit. Split it.")
            if parts[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("Word never packs a file so")
            with archive.open(parts[0]) as part:
                return part.read(
                    MAX_XML_BYTES
                )  # With a size, zipfile unpacks no more, whatever the header says.
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError) as error:
        raise document.error(f"a damaged Word document ({error}). Save it again from Word.") from error


def blocks_of(document: Document) -> list[Block]:
    from xml.etree import ElementTree

    xml = main_part(document) or b""
    if b"<!ENTITY" in xml.replace(b"\0", b""):
        raise document.error("declares XML entities, which Word never does. Save it again from Word.")
    try:
        root = ElementTree.fromstring(xml)
    except (ElementTree.ParseError, LookupError) as error:
        raise document.error(f"a damaged Word document ({error}). Save it again from Word.") from error
    return [
        block for element in _outermost(root, {"p", "tr"}) for block in _blocks(element) if block.text.strip()
    ]


def _blocks(element: "Element") -> list[Block]:
    if _name(element) == "p":
        style = element.find("{*}pPr/{*}pStyle")
        return [Block("" if style is None else "".join(style.attrib.values()), _text(element))]
    cells = ["\n".join(map(_text, _outermost(cell, {"p"}))) for cell in _outermost(element, {"tc"})]
    *heads, said = cells or [""]
    if heads and _COLUMN_HEADING.fullmatch(said.strip()):
        return []
    # A transcript in a table has the time and the speaker before the words, in either order.
    head = one_line(" ".join(cell for cell in heads if not cell.strip().isdigit()))
    times = re.findall(CLOCK, head)[:2]
    name = re.sub(rf"[\[(]?{CLOCK}[\])]?", "", head).strip(" :–->")
    return [Block("", f"[{' - '.join(times)}] " * bool(times) + f"{name}: " * bool(name) + said)]


def _text(paragraph: "Element") -> str:
    runs = _outermost(paragraph, {"t", *_CHARACTERS})
    return "".join(_CHARACTERS.get(_name(element), element.text or "") for element in runs)


def _outermost(root: "Element", names: set[str]) -> Iterator["Element"]:
    """The elements of these names, in order, without those inside them."""
    waiting = list(root)[::-1]
    while waiting:
        if (name := _name(element := waiting.pop())) in names:
            yield element
        elif name not in _NOT_IN_THE_FLOW:
            waiting += reversed(element)


def _name(element: "Element") -> str:
    return element.tag.rpartition("}")[2]
