"""Teams' transcripts: text copied from its window, and its older exports, whose times lack leading zeros."""

import html
import re
from collections.abc import Sequence

import attrs

from spkplug_formats.cues import Cue
from spkplug_formats.values import clock

_WHOLE = r"(?:0|[1-9]\d{0,2})"
_BARE_TIME = re.compile(rf"{_WHOLE}:{_WHOLE}:{_WHOLE}\.{_WHOLE}")
_NAME = re.compile(r"[^!?<>♪-][^!?<>♪]{0,99}(?<![,:])")
# Copied text gives each time twice, once in words for screen readers: `1 minute 5 seconds1:05`.
_SPELT_TIME = r"(?:\d{1,3} [^\W\d]{1,12},? ?){1,3}"
_COPIED_TIME = re.compile(rf"(?P<spelt>{_SPELT_TIME})(?P<clock>\d{{1,2}}:\d\d(?::\d\d)?)")
_UNITS = {60: ("min", "perc", "dakika", "мин", "хв", "分", "분"), 1: ("se", "san", "más", "сек", "秒", "초")}


def with_plain_heads(lines: list[str]) -> list[str]:
    """Lines copied from Teams' window, with `Name  1:05` above each entry as in its exports.

    A turn has initials, a name and a time. Each entry in it repeats the name, with its own time in words.
    """
    if not any(map(_COPIED_TIME.fullmatch, lines)):
        return lines
    plain, name, alias = list(lines), "", ""
    filled = [at for at, line in enumerate(lines) if line]
    for place, at in enumerate(filled):
        if place and (found := _COPIED_TIME.fullmatch(lines[at])):
            name = alias = lines[filled[place - 1]]
            plain[filled[place - 1]], plain[at] = "", f"{name}  {found['clock']}"
            above = lines[filled[place - 2]] if place > 1 else ""
            if (
                len(above) <= 2
                and above.isupper()
                and set(above) <= {word[0] for word in name.upper().split()}
            ):
                plain[filled[place - 2]] = ""
            for below in filled[place + 1 : place + 2]:
                if lines[below].endswith(spelt := f" {found['spelt'].strip()}"):
                    alias, plain[below] = lines[below].removesuffix(spelt), ""
        elif (
            alias
            and plain[at].startswith(f"{alias} ")
            and re.fullmatch(_SPELT_TIME, spelt := lines[at][len(alias) + 1 :])
        ):
            plain[at] = f"{name}  {clock(_spelt_seconds(spelt), digits=0)}"
    return plain


def _spelt_seconds(spelt: str) -> int:
    return sum(
        int(count) * next((size for size, starts in _UNITS.items() if unit.startswith(starts)), 3600)
        for count, unit in re.findall(r"(\d+) (\w+)", spelt.lower())
    )


def is_teams_clock(times: Sequence[str]) -> bool:
    """Whether `0:0:2.90` counts 90 milliseconds. Times typed by hand stop at tenths or hundredths."""
    return (
        all(_BARE_TIME.fullmatch(time) for time in times)
        and any(re.search(r":\d[:.]", time) for time in times)
        and any(re.search(r"\.\d{3}", time) for time in times)
    )


def padded(time: str) -> str:
    whole, _, milliseconds = time.partition(".")
    return f"{whole}.{milliseconds:0>3}"


def with_voices(cues: list[Cue]) -> list[Cue]:
    """Each first line as a voice tag. Teams never wraps, so a cue of one line has no known speaker."""
    lines = [cue.markup.strip().partition("\n") for cue in cues]
    names = [name.strip() for name, _, words in lines if words]
    if 2 * len(names) <= len(cues) or not all(map(_NAME.fullmatch, names)):
        return cues
    known = set(names)
    voiced = []
    for cue, (first, _, words) in zip(cues, lines, strict=True):
        name, said = (html.escape(text.strip(), quote=False) for text in (first, words))
        markup = f"<v {name}>{said}" if words or first.strip() in known else name
        voiced.append(attrs.evolve(cue, markup=markup, dialect="vtt"))
    return voiced
