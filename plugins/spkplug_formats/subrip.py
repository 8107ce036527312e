"""SubRip and WebVTT, which differ in little but their header and their markup."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs

from spkplug import Document, Result
from spkplug_formats.assembly import in_file_order
from spkplug_formats.captions import Subtitles
from spkplug_formats.cues import Cue, result_of
from spkplug_formats.highlights import without_highlights
from spkplug_formats.pieces import are_pieces, piece_runs
from spkplug_formats.rolling import unroll
from spkplug_formats.teams import is_teams_clock, padded, with_voices
from spkplug_formats.values import clock, on_line, one_line, printable, required_seconds

_TIME = r"-?\d[\d:.,]{0,24}"
_TIMING = re.compile(rf"\s*({_TIME}) ?\s*(?:--?>|[–—]-?>)\s*({_TIME})(\s.*)?")
_DAMAGED_TIMING = re.compile(r"\s*\S{0,4}\d:\S{1,20}\s*-->|.{0,30}-->\s*\d+:\d")
_VTT_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_SETTING = re.compile(r"(?:vertical|line|position|size|align|region|[XY][12]):[^\s>]+")


def has_cues(text: str) -> bool:
    lines = (line for line in text[:5000].split("\n") if ":" in line and "-->" in line)
    return any(_TIMING.fullmatch(line) for line in lines)


class Srt(Subtitles):
    """SubRip subtitles."""

    name = "srt"
    suffixes = (".srt",)

    def recognizes(self, document: Document) -> bool:
        return True

    def read(self, document: Document) -> Result:
        return read_cues(document, self.name)

    def write(self, result: Result, destination: Path | None = None) -> str:
        return "".join(
            f"{number}\n{_timing(cue, 'srt')}\n{markup}\n\n"
            for number, (cue, markup, _) in enumerate(self.captions(result, "srt"), 1)
        )


class Vtt(Subtitles):
    """WebVTT subtitles, including those of Zoom and Teams."""

    name = "vtt"
    suffixes = (".vtt", ".webvtt")

    def recognizes(self, document: Document) -> bool:
        return True

    def read(self, document: Document) -> Result:
        return read_cues(document, self.name)

    def write(self, result: Result, destination: Path | None = None) -> str:
        header = _blocks(result.extra.get("vtt_header"))
        blocks = header if header and header[0].startswith("WEBVTT") else ["WEBVTT"]
        for cue, markup, _ in self.captions(result, "vtt"):
            own = cue.fields if cue.dialect == "vtt" else {}
            id = one_line(own.get("id")).replace("-->", "")
            blocks += _blocks(own.get("notes"))
            blocks.append("\n".join(filter(None, [id, _timing(cue, "vtt"), markup])))
        return "\n\n".join([*blocks, *_blocks(result.extra.get("vtt_footer"))]) + "\n"


def read_cues(document: Document, dialect: str) -> Result:
    """Cues are found by their times, since editors and people drop and add blank lines."""
    lines = document.text.split("\n")
    if document.text.lstrip().startswith("WEBVTT"):
        dialect = "vtt"
    timings = list(_timings(document, lines))
    if not timings:
        if document.text.strip() and not document.text.lstrip().startswith("WEBVTT"):
            raise document.error("has no cue times, such as 00:01:02,500 --> 00:01:04,000. Is it subtitles?")
        return Result(document.recording)
    header, _, id = _between(lines[: timings[0][0]], dialect, header=True)
    numbered, notes, cues = id.isdigit(), "", []
    ends = [*(at for at, _ in timings[1:]), None]
    teams = is_teams_clock([time for _, found in timings for time in found.group(1, 2)])
    plain = padded if teams else _with_milliseconds
    for number, ((at, found), end) in enumerate(zip(timings, ends, strict=True)):
        with on_line(document, at + 1):
            start, stop = (required_seconds(plain(time)) for time in found.group(1, 2))
        fields = {"id": id if dialect == "vtt" else "", "settings": one_line(found[3]), "notes": notes}
        markup, notes, id = _between(lines[at + 1 : end], dialect, numbered=numbered, last=end is None)
        fields = {key: value for key, value in fields.items() if value}
        cues.append(Cue(start, max(start, stop), markup, dialect, number, fields))
    if teams and dialect != "vtt":
        cues = with_voices(cues)
    extra = {"vtt_header": header * (header != "WEBVTT"), "vtt_footer": notes} if dialect == "vtt" else {}
    cues = unroll(without_highlights(_whole_words(in_file_order(cues))))
    return result_of(document.recording, cues, {key: value for key, value in extra.items() if value})


def _whole_words(cues: list[Cue]) -> list[Cue]:
    texts = [cue.markup for cue in cues]
    if not are_pieces(texts):
        return cues
    return [
        attrs.evolve(run[0], end=max(cue.end for cue in run), markup="".join(cue.markup for cue in run))
        for run in piece_runs(cues, texts)
    ]


def _timings(document: Document, lines: list[str]) -> Iterator[tuple[int, re.Match[str]]]:
    for at, line in enumerate(lines):
        if ">" not in line:
            continue
        if (found := _TIMING.fullmatch(line)) and _is_timing(found):
            yield at, found
        elif _DAMAGED_TIMING.match(line) and not any(map(_VTT_BLOCK.match, lines[max(at - 1, 0) : at + 1])):
            cause = f"{one_line(line)[:60]!r} are not times. Write them as 00:01:02,500 --> 00:01:04,000."
            raise document.error(cause, at + 1)


def _is_timing(found: re.Match[str]) -> bool:
    """`1 -> 2` and `9:00 -> 10:00` are words in a cue."""
    return all(re.search(r":.*:|[.,]\d\d", time) for time in found.group(1, 2)) or (
        "-->" in found[0] and any(mark in found[2] for mark in ":.") and not (found[3] or "").strip()
    )


def _with_milliseconds(time: str) -> str:
    return ",".join(time.rsplit(":", 1)) if time.count(":") == 3 else time


def _between(
    lines: list[str], dialect: str, numbered: bool = False, last: bool = False, header: bool = False
) -> tuple[str, str, str]:
    """What lies between two lines of times: a cue's text, VTT's notes, and the next cue's id."""
    lines = [printable(line) for line in lines]
    touches_times = bool(lines and lines[-1].strip())
    while lines and not lines[-1].strip():
        lines.pop()
    id = ""
    if lines and not last:
        alone = (len(lines) > 1 and not lines[-2].strip()) or (header and len(lines) == 1)
        counted = lines[-1].strip().isdigit() and (
            header or (alone or touches_times if numbered else alone and touches_times)
        )
        if counted or (dialect == "vtt" and alone and touches_times and not lines[-1].startswith("WEBVTT")):
            id = lines.pop().strip()
    if header:
        return "\n".join(lines).strip(), "", id
    for at in range(1, len(lines)) if dialect == "vtt" else ():
        if not lines[at - 1].strip() and (_VTT_BLOCK.match(lines[at]) or lines[at].startswith("WEBVTT")):
            return "\n".join(filter(str.strip, lines[:at])), "\n".join(lines[at:]).strip(), id
    return "\n".join(filter(str.strip, lines)), "", id


def _blocks(text: Any) -> list[str]:
    blocks = re.split(r"\n\s*\n", printable(text)) if isinstance(text, str) else []
    return [block.replace("-->", "->") for block in blocks if block.strip()]


def _timing(cue: Cue, dialect: str) -> str:
    point = "," if dialect == "srt" else "."
    settings = _SETTING.findall(cue.fields.get("settings", "")) if cue.dialect == dialect else []
    return " ".join([clock(cue.start, point), "-->", clock(cue.end, point), *settings])
