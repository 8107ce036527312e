"""The words around a name, as short patterns. No pattern holds a name."""

import re
from collections.abc import Sequence
from functools import lru_cache

from spkplug_names.finder import Mention
from spkplug_names.language import english
from spkplug_names.lists import TITLES
from spkplug_names.text import SENTENCE_ENDS
from spkplug_names.vocabulary import Word

NAME, OTHER_NAME, TURN_START, TURN_END = "[name]", "[person]", "[start]", "[end]"
_CATEGORIES = {**english().categories, "title": " ".join(TITLES)}
_CATEGORY = {word: f"[{category}]" for category, words in _CATEGORIES.items() for word in words.split()}
# The paper maps only groups of nouns; the rest of the wording is what its rules are made of.
_PAPER_CATEGORIES = {"[title]", "[day]", "[show]", "[hello]", "[thanks]"}
_SELF_INTRODUCTIONS = {("im",), ("i", "am"), ("name", "is"), ("names",), ("this", "is"), ("call", "me")}
_PAUSES = SENTENCE_ENDS | {",", "-", TURN_START, TURN_END}
_BEFORE_ADDRESS = _PAUSES | {"[hello]", "[thanks]", "[bye]", "[well]", "and", "but", "welcome"}
_AFTER_ADDRESS = _PAUSES | {"[i]", "[you]", "[ask]", "[thanks]", "[we]"}
_INVITATION = re.compile(
    r"\b(?:joined(?: \w+){0,3} by|(?:joining|with) (?:me|us)(?: \w+){0,3} (?:is|are|we have|i have)|"
    r"here(?: \w+)? with|guests?(?: \w+){0,2} (?:is|are)|(?:we|please) welcome|introduce|"
    r"(?:we|im|were|i) (?:talk|talking|speak|speaking|(?:sit|sitting) down)(?: \w+)? (?:with|to)|"
    r"today we have)"
    r"(?: (?:my|our)(?: \w+){1,2})?(?: \w+(?<=dr|mr|ms))?(?: \[person\](?: and)?)*$"
)
REACH = 10
EDGE = 8


class Wording:
    """Turns as symbols, each mention being one symbol."""

    def __init__(self, words: Sequence[Sequence[Word]], mentions: Sequence[Mention]) -> None:
        self._words = words
        self._lines: dict[int, list[str]] = {}
        self._places: dict[tuple[int, int], int] = {}
        self._by_turn: dict[int, list[Mention]] = {}
        for mention in mentions:
            self._by_turn.setdefault(mention.turn, []).append(mention)

    def line(self, turn: int) -> list[str]:
        if turn not in self._lines:
            words, line, at = self._words[turn], [TURN_START], 0
            for mention in self._by_turn.get(turn, ()):
                line += [word.symbol for word in words[at : mention.start]]
                self._places[turn, mention.start] = len(line)
                line += [OTHER_NAME, "'s"] if words[mention.end - 1].possessive else [OTHER_NAME]
                at = mention.end
            self._lines[turn] = [*line, *(word.symbol for word in words[at:]), TURN_END]
        return self._lines[turn]

    def around(self, mention: Mention, reach: int) -> tuple[list[str], list[str]]:
        line = self.line(mention.turn)
        at = self._places[mention.turn, mention.start]
        return line[max(0, at - reach) : at], line[at + 1 : at + 1 + reach]

    def triggers(self, mention: Mention) -> dict[tuple[int, int], str]:
        """The paper's 2- to 5-grams, by their numbers of tokens to the left and right of the name."""
        before, after = ([_paper_token(word) for word in side] for side in self.around(mention, 2))
        return {
            (left, right): " ".join([*before[len(before) - left :], NAME, *after[:right]])
            for left in range(len(before) + 1)
            for right in range(len(after) + 1)
            if left or right
        }

    def context(self, mention: Mention) -> list[str]:
        """Patterns next to the name, and the categories and words within reach of it."""
        before, after = self.around(mention, 3 * REACH)
        left, right = [*["", ""], *before][-3:], [*after, "", ""][:3]
        patterns = []
        for a, b, c, x, y, z in ((*left, *right), map(category, (*left, *right))):
            patterns += [f"{c} _", f"{b} {c} _", f"{a} {b} {c} _", f"{b} * _", f"{c} _ {x}", f"{b} {c} _ {x}"]
            patterns += [f"_ {x}", f"_ {x} {y}", f"_ {x} {y} {z}", f"_ * {y}", f"{c} _ {x} {y}"]
        earlier, later = _last_sentence(before), _first_sentence(after)
        patterns += [f"<{word}" for word in _with_categories(earlier[-REACH:])]
        patterns += [f">{word}" for word in _with_categories(later[:REACH])]
        patterns += [f">>{category(word)}" for word in later[REACH:] if word in _CATEGORY]
        patterns += [f"<<{category(word)}" for word in earlier[:-REACH] if word in _CATEGORY]
        following = after[len(later) : len(later) + 3]
        patterns += [f"opens {' '.join(earlier[:1])}", f"opens {' '.join(earlier[:2])}", f"ends {later[-1]}"]
        patterns += [f"then {' '.join(map(category, following[:size]))}" for size in (1, 2)]
        return patterns

    def opening(self, turn: int) -> list[str]:
        """How a turn begins, which shows whether it answers a greeting or a question."""
        words = [word for word in self.line(turn)[1 : EDGE + 4] if word != ","][:EDGE]
        kinds = [category(word) for word in words]
        patterns = [f"^{' '.join(line[:size])}" for line in (words, kinds) for size in (1, 2, 3)]
        return patterns + [f"^* {word}" for word in _with_categories(words)]

    def closing(self, turn: int) -> list[str]:
        """How a turn ends, which shows whether it hands over."""
        words = self.line(turn)[-EDGE - 3 : -1]
        kinds = [category(word) for word in words]
        patterns = [f"{' '.join(line[-size:])}$" for line in (words, kinds) for size in (1, 2, 3)]
        return patterns + [f"{word} *$" for word in _with_categories(words)]

    def is_address(self, mention: Mention) -> bool:
        """Whether the name stands apart from its sentence, as when someone is called: "Well, Ada, ..."."""
        before, after = self.around(mention, 3)
        lead = [kind for kind in map(category, before) if kind != "[title]"][-2:] or [","]
        return (lead[-1] in _BEFORE_ADDRESS or lead == ["[thanks]", "[you]"]) and category(
            after[0]
        ) in _AFTER_ADDRESS

    def is_invitation(self, mention: Mention) -> bool:
        """Whether the words just before the name present someone who is here: "I'm joined by Ada"."""
        before, after = self.around(mention, 12)
        return (
            after[0] != "'s"
            and _INVITATION.search(" ".join(word for word in before if word != ",")) is not None
        )

    def is_sign_on(self, mention: Mention) -> bool:
        """Whether it is one of the other ways to give one's name: "Ada here", "I'm your host, Ada"."""
        before, after = self.around(mention, 4)
        lead = " ".join(word for word in before if word != ",")
        begins = before[-1] in _PAUSES or category(before[-1]) == "[hello]"
        return lead.endswith(("im your host", "am your host", "myself", "its me")) or (
            begins and after[0] in ("here", "speaking")
        )

    def is_self_introduction(self, mention: Mention) -> bool:
        """Whether the words are those of one. The model decides whether it is."""
        before, after = self.around(mention, 3)
        lead = tuple(word for word in before if category(word) != "[title]")
        return after[0] != "'s" and (lead[-2:] in _SELF_INTRODUCTIONS or lead[-1:] in _SELF_INTRODUCTIONS)


def category(symbol: str) -> str:
    return _CATEGORY.get(symbol, symbol)


@lru_cache(1 << 16)
def _paper_token(symbol: str) -> str:
    return category(symbol) if category(symbol) in _PAPER_CATEGORIES else symbol


def _with_categories(words: list[str]) -> list[str]:
    return words + [_CATEGORY[word] for word in words if word in _CATEGORY]


def _last_sentence(words: list[str]) -> list[str]:
    ends = [at for at, word in enumerate(words) if word in SENTENCE_ENDS or word == TURN_START]
    return words[ends[-1] + 1 :] if ends else words


def _first_sentence(words: list[str]) -> list[str]:
    return next((words[: at + 1] for at, word in enumerate(words) if word in SENTENCE_ENDS), words)
