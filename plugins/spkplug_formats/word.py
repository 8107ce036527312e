"""Word documents: spkplug's own, and the transcripts that Teams, Word and people write."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from spkplug import Document, Format, Result
from spkplug_formats.handout import TIMES, Paragraph, result_from
from spkplug_formats.speakers import is_bare_name
from spkplug_formats.text import read_plain
from spkplug_formats.word_reading import Block, blocks_of, main_part
from spkplug_formats.word_writing import SPEAKER_STYLE, TURN_STYLE, docx_bytes

_HEAD = re.compile(rf"(?:(?P<name>.*?\S)\s+)??(?P<time>{TIMES})")
_LONGEST_HEAD = 300


class Docx(Format):
    """A transcript to read, as a Word document. Those of Teams and of Word's Transcribe are read too."""

    name = "docx"
    suffixes = (".docx",)

    def recognizes(self, document: Document) -> bool:
        return main_part(document) is not None

    def read(self, document: Document) -> Result:
        blocks = blocks_of(document)
        if any(block.style == TURN_STYLE for block in blocks):
            return result_from(document.recording, _own_paragraphs(blocks))
        text = "\n\n".join(block.text for block in blocks if not block.is_heading or _is_turn(block))
        return read_plain(Document(document.path, text, document.recording))

    def write(self, result: Result, destination: Path | None = None) -> bytes:
        return docx_bytes(result)


def _is_turn(heading: Block) -> bool:
    """Some tools set each speaker's name as a small heading."""
    return heading.style.lower() not in ("title", "subtitle", "heading1")


def _own_paragraphs(blocks: Sequence[Block]) -> Iterator[Paragraph]:
    """A turn opens with a line for its name and time. Someone who mends the document may type `Ada: `."""
    names = {block.text.partition("\t")[0] for block in blocks if block.style == SPEAKER_STYLE}
    first = next(at for at, block in enumerate(blocks) if block.style == TURN_STYLE)
    for block in (block for block in blocks[first:] if not block.is_heading):
        head, has_break, text = block.text.partition("\n")
        found = _HEAD.fullmatch(head.strip()) if len(head) < _LONGEST_HEAD else None
        typed, colon, said = block.text.partition(": ")
        if found and (has_break or "–" in found["time"] or found["name"] in names):
            yield Paragraph(found["name"] or "", found["time"], text)
        elif has_break and (head.strip() in names or is_bare_name(head.strip())):
            yield Paragraph(head, "", text)
        else:
            yield Paragraph(typed, "", said) if colon and typed in names else Paragraph("", "", block.text)
