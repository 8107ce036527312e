"""Teams' older exports: times without leading zeros, and in its text the speaker on a line of their own."""

import html
import re
from collections.abc import Sequence

import attrs

from spkplug_formats.cues import Cue

_WHOLE = r"(?:0|[1-9]\d{0,2})"
_BARE_TIME = re.compile(rf"{_WHOLE}:{_WHOLE}:{_WHOLE}\.{_WHOLE}")
_NAME = re.compile(r"[^!?<>♪-][^!?<>♪]{0,99}(?<![,:])")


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
