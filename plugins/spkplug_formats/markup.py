"""The styling inside a cue, in SRT, VTT and ASS, and the escapes that keep text from becoming styling."""

import html
import re
from typing import NamedTuple

from spkplug_formats.values import CLOCK, printable

# SRT has no escapes, and players disagree on those of ASS. An invisible word joiner breaks up what would
# be a tag, or marks a look-alike that stands for a brace or a comma, so that reading gives the text back.
JOINER = "\u2060"
_OVERRIDE = r"\{\\[^{}]*\}"
_TAGS = {
    "srt": re.compile(rf"(</?(?:[ibus]|br ?/?|(?:font|span|v)(?:[.\s][^<>]*)?)>|{_OVERRIDE})", re.IGNORECASE),
    "vtt": re.compile(
        rf"(</?(?:[ibuc]|ruby|rt|br ?/?)(?:\.[^<>\s]*)?>|</?(?:v|lang|font)(?:[.\s][^<>]*)?>|<{CLOCK}>)",
        re.IGNORECASE,
    ),
    "ass": re.compile(r"((?<!\\)\{[^{}]*\})"),
}
DIALECTS = tuple(_TAGS)
_ASS_ESCAPES = {"\\N": "\n", "\\n": "\n", "\\h": "\xa0", "\\{": "{", "\\}": "}"}
_ASS_STAND_INS = {"{": "｛" + JOINER, "}": "｝" + JOINER, "\\": "\\" + JOINER, "\n": "\\N", "\xa0": "\\h"}
_VOICE = re.compile(r"<v(?:\.\S*)?(?:\s+([^<>]*))?>|</v>", re.IGNORECASE)
_EMPHASIS = re.compile(r"<(?:[ibus]|font|c)\b[^<>]*>|\{(?:\\[ibus]1)+\}", re.IGNORECASE)


class Piece(NamedTuple):
    """A run of `text` as it shows, or else a tag. `source` is how the file spells either."""

    text: str
    source: str

    @property
    def voice(self) -> str | None:
        """The name in a voice tag, empty in the tag that ends one, and None for any other piece."""
        found = None if self.text else _VOICE.fullmatch(self.source)
        return found and html.unescape(found[1] or "")

    @property
    def opens_emphasis(self) -> bool:
        return not self.text and bool(_EMPHASIS.fullmatch(self.source))


def parse(markup: str, dialect: str) -> list[Piece]:
    pieces, drawing = [], False
    for number, source in enumerate(_TAGS[dialect].split(markup)):
        if number % 2:
            pieces.append(Piece("\n" if source.lower().startswith("<br") else "", source))
            if dialect == "ass" and (modes := re.findall(r"\\p(\d)", source)):
                drawing = modes[-1] != "0"
        elif source:
            text = "" if drawing else unescape(source, dialect)
            # What a browser would take for a tag, such as `<inaudible>`, is text here.
            pieces.append(Piece(text, escape(text, "vtt") if dialect == "vtt" and "<" in source else source))
    return pieces


def text_of(pieces: list[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def plain(text: str, dialect: str) -> Piece:
    return Piece(text, escape(text, dialect))


def escape(text: str, dialect: str) -> str:
    if dialect == "vtt":
        return html.escape(text, quote=False)
    if dialect == "ass":
        return re.sub(r"[{}\\\n\xa0]", lambda found: _ASS_STAND_INS[found[0]], text)
    return re.sub(r"<(?=/?[A-Za-z])|\{(?=\\)|--(?=>)|[-–—](?=>\s*-?\d)|\\(?=[Nnh])", rf"\g<0>{JOINER}", text)


def translate(pieces: list[Piece], source: str, target: str) -> list[Piece]:
    """The same text, with the styling that both dialects have: emphasis, colour and screen position."""
    if source == target:
        return pieces
    translated: list[Piece] = []
    opened: list[str] = []
    for piece in pieces:
        if piece.text:
            translated.append(plain(piece.text, target))
            continue
        for style, value in _styles(piece.source):
            if style == "an":
                translated += [Piece("", f"{{\\an{value}}}")] * (target != "vtt")
            elif target == "vtt" and style in ("s", "font"):
                continue
            elif style in opened and not (value and style != "font"):
                opened.remove(style)
                translated.append(Piece("", _tag(style, "", target)))
            if value and style not in opened and style != "an":
                opened.append(style)
                translated.append(Piece("", _tag(style, value, target)))
    return translated + [Piece("", _tag(style, "", target)) for style in reversed(opened) if target != "ass"]


def unescape(source: str, dialect: str) -> str:
    if dialect == "vtt":
        # Only whole references, so that `R&D&reg` and the like stay as typed.
        source = re.sub(r"&#?\w{1,12};", lambda found: html.unescape(found[0]), source)
    elif dialect == "ass":
        source = re.sub(r"\\[Nnh{}]", lambda found: _ASS_ESCAPES[found[0]], source)
        source = source.replace("｛" + JOINER, "{").replace("｝" + JOINER, "}")
    else:
        source = source.replace("\\N", "\n").replace("\\h", "\xa0")
    return printable(source.replace(JOINER, ""))


def _styles(tag: str) -> list[tuple[str, str]]:
    """What a tag turns on, with its value, or off, with none. A colour is `font`, as RRGGBB."""
    if found := re.fullmatch(r"<(/?)([ibus])(?:\.\S*)?>", tag.lower()):
        return [(found[2], "" if found[1] else "1")]
    if tag.lower().startswith(("<font", "</font")):
        colour = re.search(r"#([0-9a-fA-F]{6})", tag)
        return [("font", colour[1] if colour else "")]
    styles = []
    for code in tag[1:-1].split("\\")[1:] if tag.startswith("{") else ():
        if found := re.fullmatch(r"([ibus])(\d*)|(an)(\d)", code):
            styles.append((found[1] or found[3], (found[2] or found[4] or "").lstrip("0")))
        elif found := re.fullmatch(r"1?c(?:&H([0-9a-fA-F]{1,6})&?)?", code):
            styles.append(("font", _swapped(found[1].zfill(6)) if found[1] else ""))
        elif code.startswith("r"):
            styles += [(style, "") for style in ("i", "b", "u", "s", "font")]
    return styles


def _swapped(colour: str) -> str:
    return colour[4:] + colour[2:4] + colour[:2]  # ASS puts blue first.


def _tag(style: str, value: str, dialect: str) -> str:
    if dialect == "ass":
        if style == "font":
            return f"{{\\c&H{_swapped(value)}&}}" if value else "{\\c}"
        return f"{{\\{style}{int(bool(value))}}}"
    if not value:
        return f"</{style}>"
    return f'<font color="#{value}">' if style == "font" else f"<{style}>"
