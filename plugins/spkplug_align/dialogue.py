"""What a text's marks say: whether it is speech, where a sentence ends, and where the speaker changes."""

import re

from spkplug import Seconds

# A gap this long between two words is a pause, at which the voice may well change.
PAUSE: Seconds = 0.4
# More changes of voice than this in one cue are a list, or a whole scene, and no dialogue.
MOST_PARTS = 12
# Scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, Japanese and Chinese.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_SOUND = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|（[^（）]*）|【[^【】]*】|\*[^*]*\*")
_SONG = re.compile(r"[\s>‐–—-]*(?:[♪♫♬♩🎵🎶¶]|[#*](?:\s|$))")
_DASH = r"[‐–—-](?![\d-])"
_AFTER_SENTENCE = re.compile(rf"(?<=[.?!…。？！♪♫\])\"”»*] ){_DASH}(?=\s*[^\s-])|(?<=\s)>>")
_ANYWHERE = re.compile(rf"(?<=\s){_DASH}(?=\s*(\w))")


def is_speech(text: str) -> bool:
    """False for a song, and for nothing but sounds in brackets."""
    rest = _SOUND.sub("", text)
    return not _SONG.match(rest) and any(map(str.isalnum, rest))


def without_sounds(text: str) -> str:
    """The text with spaces over whatever is in brackets, so that the rest keeps its place."""
    return _SOUND.sub(lambda sound: " " * len(sound[0]), text)


def ends_sentence(word: str) -> bool:
    """Whether a word closes a sentence, or is cut off."""
    return word.rstrip("\"”'»)").endswith(tuple(".?!…。？！؟।۔-—"))


def dialogue_parts(text: str) -> list[str]:
    """The text, split before each dash or `>>` that marks another voice."""
    cuts = {match.start() for match in _AFTER_SENTENCE.finditer(text)}
    if re.match(_DASH, text):  # Then a dash in mid-sentence is an interruption, if a capital follows.
        cuts |= {match.start() for match in _ANYWHERE.finditer(text) if not match[1].islower()}
    edges = sorted({0, *cuts}) if len(cuts) < MOST_PARTS else [0]
    return [text[start:end].strip() for start, end in zip(edges, [*edges[1:], len(text)], strict=True)]
