"""A transcript in Markdown."""

import re
from pathlib import Path

from spkplug import Document, Format, Result
from spkplug_formats.handout import (
    SPEAKERS_HEADING,
    TIMES,
    TURNS_HEADING,
    Paragraph,
    length_line,
    paragraphs,
    result_from,
    speaker_lines,
)
from spkplug_formats.values import one_line

# Folders are full of other Markdown, so only a script, or a file that opens as `write` does, is a transcript.
_OPENING = (
    rf"(?:\xef\xbb\xbf)?\s*+# [^\n]*\n(?:[^#`~\n][^\n]*\n|\n){{0,50}}+"
    rf"(?P<speakers>## {SPEAKERS_HEADING}\s++(?:[-*] ++\*\*[^\n]*\s*+)++)?"
    rf"## {TURNS_HEADING}\s*+(?(speakers)|(?:\(\d+:\d\d|\Z))"
).encode()
_PARAGRAPH = re.compile(
    rf"(?:\*\*(?P<name>(?:\\.|[^*\\]){{1,300}}?):?\*\* ?)?(?:\((?P<time>{TIMES})\))?(?(name):?) ?(?P<text>.*)"
)
_MARKUP = re.compile(r"[\\`*\[\]<>#|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[-+=(:]")


class Markdown(Format):
    """A transcript to read, in Markdown: the speakers with their talk time, then a paragraph to a turn."""

    name = "md"
    suffixes = (".md",)

    def recognizes(self, document: Document) -> bool:
        data = document.data.replace(b"\r", b"\n")
        return document.path.stem.lower() != "readme" and bool(re.match(_OPENING, data) or _is_script(data))

    def read(self, document: Document) -> Result:
        turns = document.text.split(f"\n## {TURNS_HEADING}", 1)[-1]
        blocks = (one_line(block) for block in re.split(r"\n\s*\n|\n(?=\*\*)", turns))
        found = (_PARAGRAPH.fullmatch(block) for block in blocks if not block.startswith("#"))
        parts = (each.groupdict("") for each in found if each)
        return result_from(
            document.recording,
            (Paragraph(_unescaped(p["name"]), p["time"], _unescaped(p["text"])) for p in parts),
        )

    def write(self, result: Result, destination: Path | None = None) -> str:
        blocks = [f"# {_escaped(result.recording)}", length_line(result)]
        if speakers := speaker_lines(result):
            lines = (f"- **{_escaped(name)}**{talk and ': '}{talk}" for name, talk in speakers)
            blocks += [f"## {SPEAKERS_HEADING}", "\n".join(lines)]
        blocks.append(f"## {TURNS_HEADING}")
        for name, time, text in paragraphs(result):
            head = " ".join(filter(None, [name and f"**{_escaped(name)}**", time and f"({time})"]))
            blocks.append(f"{head}{':' if name and text else ''} {_escaped(text)}".strip())
        return "\n\n".join(filter(None, blocks)) + "\n"


def _is_script(data: bytes) -> bool:
    """Whether most lines open with a bold name, and the names come back, as those of show notes do not."""
    names = re.findall(rb"(?m)^\*\*([^*:\n]{1,60})(?::\*\*|\*\*:)", data)
    return 2 * len(names) > max(len(re.findall(rb"(?m)^[^#\s]", data)), 3 * len(set(names)) - 1)


def _escaped(text: str) -> str:
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", one_line(text)))


def _unescaped(text: str) -> str:
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text)
