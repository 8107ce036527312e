"""Turns and tokens: a transcript as the resolvers read it, and the way back to its sentences."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

import attrs

from spkplug import Conversation, Evidence, Segment

# Not `\w`, which would cut a word at each combining mark.
_LETTERS = r"[^\s\x00-\x40\x5b-\x60\x7b-\xbf\u2000-\u2bff\u3000-\u303f\ufeff\U0001f000-\U0001ffff]+"
_SHORTENED = "Mr|Mrs|Ms|Mx|Dr|Prof|Sen|Rep|Gov|Lt|Gen|Col|Sgt|Capt|Rev|St|Jr|Sr|mr|mrs|ms|dr|[A-HJ-Z]"
_TOKEN = re.compile(rf"(?:{_SHORTENED})\.|{_LETTERS}(?:['’-]{_LETTERS})*|\d+|\.\.\.|--|[.,?!:;…—–-]")
_ACCENTS = re.compile("[\u0300-\u036f’]")
# Two to eight words in quotation marks, all with capitals but the small ones.
_WORK = re.compile(r"[\"“][A-Z][\w'’.:-]*(?: (?:[A-Z][\w'’.:-]*|of|the|and|an?|in|to)){1,7}[,.]?[\"”]")
_QUOTATION = re.compile(
    r'"[^"]{,600}"|“[^”]{,600}”|«[^»]{,600}»|„[^“”]{,600}[“”]|(?<![\w.,?!])[\'‘](?=[A-Z])(?:[^\'‘’]|[\'’](?=\w)){,600}[\'’]'
)
# Stands for a word of another language that is neither a cue nor a name.
BLANK = "_"
SENTENCE_ENDS = frozenset({".", "?", "!", "...", "…"})
MARKS = SENTENCE_ENDS | {",", ":", ";", "--", "—", "–", "-"}
# A quotation stops this many tokens from the name, since a recogniser may mark no sentences.
QUOTE_REACH = 30


@attrs.frozen
class Turn:
    """Consecutive segments of one speaker. `speaker` is None where the transcript gives none.

    Where `tokens` are an English gloss, `origins` has the place of each among the tokens that were said.
    """

    speaker: str | None
    segments: tuple[Segment, ...]
    tokens: list[str]
    origins: list[int] | None = None

    @property
    def is_one_case(self) -> bool:
        text = "".join(self.tokens)
        return text.isupper() or text.islower()

    @property
    def works(self) -> set[int]:
        """The tokens that are in the quoted title of a book or a show."""
        return self._inside(_WORK)

    @property
    def quoted(self) -> set[int]:
        """The tokens that are between quotation marks."""
        return self._inside(_QUOTATION)

    def _inside(self, pattern: re.Pattern[str]) -> set[int]:
        text, inside, count, done = _joined(self.segments), set[int](), 0, 0
        for match in pattern.finditer(text):
            start = count + len(_TOKEN.findall(text, done, match.start()))
            count, done = start + len(_TOKEN.findall(match[0])), match.end()
            inside.update(range(start, count))
        if self.origins is None or not inside:
            return inside
        return {at for at, origin in enumerate(self.origins) if origin in inside}


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def turns_of(segments: Sequence[Segment]) -> list[Turn]:
    turns = []
    spoken = (segment for segment in segments if segment.text.strip())
    for speaker, run in groupby(spoken, lambda segment: segment.speaker):
        parts = tuple(run)
        turns.append(Turn(speaker, parts, _TOKEN.findall(_joined(parts))))
    return turns


@lru_cache(1 << 16)
def fold(word: str) -> str:
    """A word without its case, accents, apostrophes, hyphens or full stop."""
    return _plain(word).rstrip(".") or word.casefold()


def fold_all(words: Sequence[str]) -> list[str]:
    """`fold` for many words at once, which is several times quicker."""
    return [word.rstrip(".") for word in _plain("\n".join(words)).splitlines()]


def _plain(text: str) -> str:
    text = text.casefold()
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return text.replace("'", "").replace("-", "")


class Quoter:
    """Finds the sentence around a token, reading each turn once."""

    def __init__(self, conversation: Conversation, turns: Sequence[Turn]) -> None:
        self._recording = conversation.recording or None
        self._turns = turns
        self._places: dict[int, tuple[str, list[re.Match[str]], list[Segment]]] = {}

    def evidence(self, turn: int, start: int, end: int) -> Evidence:
        """The sentence that holds tokens `start` to `end`, timed by the segment in which it begins."""
        text, matches, segments = self._located(turn)
        if (origins := self._turns[turn].origins) is not None:
            start, end = origins[start], origins[end - 1] + 1
        first, last = start, end - 1
        while first > max(0, start - QUOTE_REACH) and matches[first - 1][0] not in SENTENCE_ENDS:
            first -= 1
        while last < min(len(matches) - 1, end + QUOTE_REACH) and matches[last][0] not in SENTENCE_ENDS:
            last += 1
        sentence = " ".join(text[matches[first].start() : matches[last].end()].split())
        return Evidence(self._recording, segments[first].start, sentence)

    def _located(self, turn: int) -> tuple[str, list[re.Match[str]], list[Segment]]:
        if turn not in self._places:
            parts = self._turns[turn].segments
            text = _joined(parts)
            owners = [part for part in parts for _ in _TOKEN.findall(_joined([part]))]
            self._places[turn] = text, list(_TOKEN.finditer(text)), owners
        return self._places[turn]


def _joined(segments: Sequence[Segment]) -> str:
    return unicodedata.normalize("NFC", " ".join(segment.text for segment in segments))
