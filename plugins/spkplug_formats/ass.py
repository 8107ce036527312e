"""Advanced SubStation Alpha, and the older SSA. All but the Dialogue lines passes through untouched."""

import re
from pathlib import Path
from typing import Any

from spkplug import Document, Result
from spkplug_formats.assembly import in_file_order
from spkplug_formats.captions import Caption, Subtitles
from spkplug_formats.cues import Cue, result_of
from spkplug_formats.highlights import without_highlights
from spkplug_formats.markup import JOINER, escape, unescape
from spkplug_formats.values import clock, on_line, one_line, printable, required_seconds

_COLUMNS: tuple[str, ...] = (
    "layer",
    "start",
    "end",
    "style",
    "name",
    "marginl",
    "marginr",
    "marginv",
    "effect",
    "text",
)
_DEFAULTS = {
    "layer": "0",
    "marked": "Marked=0",
    "style": "Default",
    "marginl": "0",
    "marginr": "0",
    "marginv": "0",
}
_HEADER = """\
[Script Info]
ScriptType: v4.00+
WrapStyle: 0
ScaledBorderAndShadow: yes
PlayResX: 384
PlayResY: 288

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, Italic, \
Underline, StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, Alignment, MarginL, \
MarginR, MarginV, Encoding
Style: Default,Arial,16,&H00FFFFFF,&H000000FF,&H00000000,&H00000000,0,0,0,0,100,100,0,0,1,1,0,2,10,10,10,1

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text"""
_DIALOGUE = re.compile(r"\s*Dialogue\s*:\s*", re.IGNORECASE)
_COMMA = "，" + JOINER


class Ass(Subtitles):
    """Advanced SubStation Alpha and SSA subtitles."""

    name = "ass"
    suffixes = (".ass", ".ssa")

    def recognizes(self, document: Document) -> bool:
        return True

    def read(self, document: Document) -> Result:
        cues: list[Cue] = []
        others: list[str] = []
        header, columns = "", _COLUMNS
        for number, line in enumerate(printable(document.text).split("\n"), 1):
            if not (found := _DIALOGUE.match(line)):
                others.append(line)
                continue
            before, others = "\n".join(others), []
            if not cues:
                header, before, columns = before, "", _columns(before)
            with on_line(document, number):
                values = line[found.end() :].split(",", len(columns) - 1)
                if len(values) < len(columns):
                    raise ValueError(f"a Dialogue line needs {len(columns)} fields, parted by commas.")
                fields = dict(zip(columns, values, strict=True))
                start, end = required_seconds(fields.pop("start")), required_seconds(fields.pop("end"))
            markup = fields.pop("text")
            name = unescape(fields.get("name", "").replace(_COMMA, ","), "ass")
            fields |= {"name": name, "before": before.strip()}
            fields = {key: value for key, value in fields.items() if value != _DEFAULTS.get(key, "")}
            cues.append(Cue(start, max(start, end), markup, "ass", len(cues), fields))
        footer = "\n".join(others)
        if not cues:
            if footer.strip() and "[script info]" not in footer.lower():
                raise document.error("has neither [Script Info] nor Dialogue lines. Is it ASS subtitles?")
            return Result(document.recording)
        extra = {"ass_header": header.strip(), "ass_footer": footer.rstrip()}
        cues = without_highlights(in_file_order(cues))
        return result_of(document.recording, cues, {key: value for key, value in extra.items() if value})

    def write(self, result: Result, destination: Path | None = None) -> str:
        header = _text(result.extra.get("ass_header"))
        header = header if "[events]" in header.lower() else _HEADER
        columns = _columns(header)
        # Lines that show at once are stacked in the order of the file.
        captions = sorted(self.captions(result, "ass"), key=lambda c: c.cue.number * (c.cue.dialect == "ass"))
        lines = [line for caption in captions for line in _lines(caption, columns)]
        return "\n".join(filter(None, [header, *lines, _text(result.extra.get("ass_footer"))])) + "\n"


def _text(value: Any) -> str:
    return printable(value) if isinstance(value, str) else ""


def _columns(header: str) -> tuple[str, ...]:
    for line in reversed(header.lower().split("\n")):
        kind, _, names = line.partition(":")
        columns = tuple(name.strip().replace("actor", "name") for name in names.split(","))
        if kind.strip() == "format" and {"start", "end"} <= set(columns) and columns[-1] == "text":
            return columns
    return _COLUMNS


def _lines(caption: Caption, columns: tuple[str, ...]) -> list[str]:
    cue = caption.cue
    fields = _DEFAULTS | dict(cue.fields if cue.dialect == "ass" else {})
    fields |= {"start": clock(cue.start, ".", 2, 1), "end": clock(cue.end, ".", 2, 1)}
    fields["name"] = escape(one_line(caption.voice or fields.get("name")), "ass")
    values = [one_line(fields.get(column)).replace(",", _COMMA) for column in columns[:-1]]
    return [fields.get("before", ""), f"Dialogue: {','.join([*values, caption.markup])}"]
