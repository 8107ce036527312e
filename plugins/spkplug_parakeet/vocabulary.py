"""Parakeet's word pieces: which ones to favour or rule out, and the words that they make."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from spkplug import Floats, Seconds, Word

FRAME: Seconds = 0.08
# The languages of the model card, and the script of each.
SCRIPTS = {
    **dict.fromkeys(
        [
            "cs",
            "da",
            "de",
            "en",
            "es",
            "et",
            "fi",
            "fr",
            "hr",
            "hu",
            "it",
            "lt",
            "lv",
            "mt",
            "nl",
            "pl",
            "pt",
            "ro",
            "sk",
            "sl",
            "sv",
        ],
        "LATIN",
    ),
    **dict.fromkeys(("bg", "ru", "uk"), "CYRILLIC"),
    "el": "GREEK",
}
# In log probability, for a piece that starts a name and for one that continues it. Higher values
# mend more names, and put more in the place of other words.
NAME_START, NAME_CONTINUATION = 2.0, 8.0
# In a list with more words than this, each is less likely to be said, and gains less.
FEW_NAME_WORDS = 24


class Token(NamedTuple):
    """`frame` and `duration` count the encoder's frames."""

    piece: str
    frame: int
    duration: int
    probability: float


class Vocabulary:
    """`pieces` are the tokens' texts, with a space where a word starts. Control tokens are empty."""

    def __init__(self, pieces: Sequence[str], language: str | None = None, names: Sequence[str] = ()) -> None:
        self.pieces = pieces
        allowed = {"LATIN", SCRIPTS[language]} if language else set(SCRIPTS.values())
        self._bias = np.array([0 if _scripts(piece) <= allowed else -np.inf for piece in pieces], np.float32)
        numbers = {piece: number for number, piece in enumerate(pieces)}
        # For each beginning of a name, the tokens that spell more of it.
        following: dict[str, set[int]] = defaultdict(set)
        parts = unicodedata.normalize("NFC", " ".join(names)).replace("_", " ").split()
        # A label such as `host` or `S1` is no spelling, and would pull ordinary words towards it.
        words = {f" {part}" for part in parts if part[0].isupper() and not part.isupper()}
        for word in words:
            for start in range(len(word)):
                rests = (word[start:end] for end in range(max(start + 1, 2), len(word) + 1))
                following[word[:start]] |= {numbers[rest] for rest in rests if rest in numbers}
        dilution = np.log(max(len(words) / FEW_NAME_WORDS, 1))
        self._bias[list(following.pop("", ()))] += max(NAME_START - dilution, 0)
        self._continuation = max(NAME_CONTINUATION - dilution, 0)
        self._following = {start: list(tokens) for start, tokens in following.items()}

    def best(self, log_probabilities: Floats, word: str) -> int:
        """The next token, given the text of the current word so far."""
        scores = log_probabilities + self._bias
        if tokens := self._following.get(word):
            scores[tokens] += self._continuation
        return int(scores.argmax())


def _scripts(piece: str) -> set[str]:
    return {unicodedata.name(letter).split()[0] for letter in piece if letter.isalpha()}


def words_of(tokens: Sequence[Token]) -> list[Word]:
    """Punctuation joins its word, but does not count for its times, since the model emits it late."""
    groups: list[list[Token]] = []
    for token in tokens:
        if token.piece.startswith(" ") or not groups:
            groups.append([])
        groups[-1].append(token)
    words: list[Word] = []
    for group in groups:
        text = "".join(token.piece for token in group).strip()
        if spoken := [token for token in group if re.search(r"\w", token.piece)]:
            start, end = group[0].frame, spoken[-1].frame + max(spoken[-1].duration, 1)
            probability = round(float(np.mean([token.probability for token in spoken])), 3)
            words.append(Word(text, start * FRAME, end * FRAME, extra={"probability": probability}))
        elif words and text:
            words[-1] = attrs.evolve(words[-1], text=f"{words[-1].text} {text}")
    return words
