"""Made-up people, and a script that writes their lines from rules such as those in names_broadcast.txt."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import cycle
from pathlib import Path
from random import Random

import attrs

from spkplug import Conversation, NamedConversation, Segment
from spkplug_names.lists import name_lists
from spkplug_names.matching import name_parts

_CHOICE = re.compile(r"\(([^()]*)\)")
_SENTENCE_GAP = re.compile(r"(?<=[a-z]{2}[.?!])\s+(?=[A-Z])")
# Filler must not greet, thank or introduce anyone.
_CEREMONY = re.compile(r"\b(thank|welcome|join|I'm [A-Z]|name is|good (morning|evening))", re.IGNORECASE)
# Words that lose their capital when their sentence becomes a clause.
_OPENERS = r"(Th|Wh|How|It|We|You|And|But|So|If|In|Is|Are|Do|Did|Can|He|She|A |Now|Well|Yeah|Okay|OK|Would)"
_RANKS = ("Dr.", "Professor", "Reverend", "Senator", "Ambassador", "General", "Mayor", "Admiral")


@attrs.frozen
class Person:
    """`call` is how others address them. Nobody says the name of one who is `nameless`."""

    first: str
    last: str
    full: str
    formal: str
    titled: str
    call: str
    he: str
    him: str
    his: str
    nameless: bool = False


class Names:
    """Common names, listed ones from any country, and made-up ones that no list has."""

    def __init__(self, corpus: Sequence[NamedConversation], random: Random) -> None:
        labels = {name for each in corpus for name in each.names.values()}
        people = sorted(name for name in labels if name.count(" ") == 1 and len(name_parts(name)) == 2)
        self.random, lists = random, name_lists()
        self.common = [[name.split()[part] for name in people] for part in (0, 1)]
        self.listed = [
            sorted(name.title() for name in names if name.isascii() and name.isalpha() and len(name) > 2)
            for names in (lists.given, lists.family)
        ]

    def word(self, part: int) -> str:
        pool = self.random.choices([self.common[part], self.listed[part], None], [5, 2, 2])[0]
        if pool:
            return self.random.choice(pool)
        start, end = self.random.sample(self.listed[part], 2)
        return start[:3] + end[-4:].lower()

    def person(self, nameless: float = 0.0) -> Person:
        random, first, last = self.random, self.word(0), self.word(1)
        female = name_lists().is_female(first.lower())
        female = random.random() < 0.4 if female is None else female
        middle = [self.word(random.randrange(2))] * (random.random() < 0.06)
        full = " ".join([first, *middle, last])
        rank = random.choice(_RANKS) if random.random() < 0.2 else ""
        formal = f"{rank or ('Ms.' if female else 'Mr.')} {last}"
        call = formal if random.random() < (0.7 if rank else 0.12) else first
        pronouns = ("she", "her", "her") if female else ("he", "him", "his")
        titled = f"{rank} {full}".strip()
        return Person(first, last, full, formal, titled, call, *pronouns, random.random() < nameless)


@cache
def grammar(file: str) -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {}
    for line in Path(__file__).with_name(file).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            choices = rules[line[1:-1]] = []
        elif line and not line.startswith("#"):
            choices.append(line)
    return rules


def filler_of(example: NamedConversation) -> list[str]:
    """The sentences that name none of the recording's own speakers."""
    own = {word for name in example.names.values() for word in name.split()}
    sentences = (s for each in example.conversation.segments for s in _SENTENCE_GAP.split(each.text))
    return [
        sentence
        for sentence in sentences
        if 25 < len(sentence) < 240
        and sentence[-1] in ".?"
        and own.isdisjoint(re.findall(r"\w+", sentence))
        and not _CEREMONY.search(sentence)
    ]


def fillers_of(corpus: Sequence[NamedConversation]) -> list[list[str]]:
    """The filler of each English recording that has enough, with both questions and statements."""
    genres = defaultdict(list)
    for example in corpus:
        filler = filler_of(example) if example.conversation.language in (None, "en") else []
        if len(filler) > 80 and 4 < sum(each[-1] == "?" for each in filler) < len(filler) / 2:
            genres[example.conversation.recording.partition("/")[0]].append(filler)
    return [each for own in genres.values() for each in own[:150]]


def expanded(template: str, random: Random) -> str:
    """With each (a|b) replaced by one of its choices."""
    count = 1
    while count:
        template, count = _CHOICE.subn(lambda match: random.choice(match[1].split("|")), template)
    return template


class Script:
    """The turns of one scene, as they are written."""

    def __init__(
        self,
        names: Names,
        filler: Sequence[str],
        random: Random,
        rules: Mapping[str, list[str]],
        language: str = "en",
    ) -> None:
        self.names, self.random, self.rules, self.language = names, random, rules, language
        self.turns: list[tuple[Person, str]] = []
        self.host, self.topic = names.person(nameless=0.4), names.person()
        self.outlet = random.choice(["NPR", "BBC", "ABC", "CBS", "CNN", "CBC", "PBS"])
        self.gossip = random.choice([0, 0.05, 0.2, 0.5])
        start = random.randrange(len(filler))
        filler = [*filler[start:], *filler[:start]]
        self.statements = cycle([each for each in filler if each[-1] == "."])
        self.questions = cycle([each for each in filler if each[-1] == "?"])

    def maybe(self, chance: float) -> bool:
        return self.random.random() < chance

    def say(
        self, who: Person, template: str, p: Person | None = None, chance: float = 1, **cast: Person
    ) -> None:
        """A line that would name someone nameless is drawn again, and left out if that keeps happening."""
        cast = {"h": self.host, "x": self.topic, "p": p or who} | cast
        for _ in range(6 * self.maybe(chance)):
            if "\0" not in (text := self._filled(template, cast)):
                text = re.sub(r",(?=[.,?])", "", " ".join(text.split()))
                text = re.sub(r"(^|[.?] )([a-z])", lambda match: match[1] + match[2].upper(), text)
                text = re.sub(r"\ba (?=[aeio])", "an ", text) if self.language == "en" else text
                if self.turns and self.turns[-1][0] is who:
                    text = f"{self.turns.pop()[1]} {text}"
                self.turns += [(who, text)] * bool(text)
                return

    def talk(self, who: Person, least: int, most: int) -> None:
        for _ in range(self.random.randint(least, most)):
            self.say(who, "<aside>" if self.maybe(self.gossip / 3) else "{talk}")

    def example(self, recording: str) -> NamedConversation:
        ids = {who: f"S{number}" for number, who in enumerate(dict.fromkeys(who for who, _ in self.turns))}
        segments = tuple(Segment(None, None, ids[who], text) for who, text in self.turns)
        conversation = Conversation(recording=recording, segments=segments, language=self.language)
        return NamedConversation(conversation, {id: who.full for who, id in ids.items()})

    def _filled(self, template: str, cast: dict[str, Person]) -> str:
        def rule(match: re.Match[str]) -> str:
            name, _, role = match[1].partition(":")
            return self._filled(self.random.choice(self.rules[name]), cast | {"p": cast[role or "p"]})

        template = expanded(template, self.random)
        template = re.sub(r"\{([^{}]+)\}", lambda match: self._value(match[1], cast), template)
        return re.sub(r"<([a-z :]+)>", rule, template)

    def _value(self, slot: str, cast: dict[str, Person]) -> str:
        role, _, form = slot.partition(".")
        if role in cast:
            hidden = cast[role].nameless and form not in ("he", "him", "his")
            return "\0" if hidden else str(getattr(cast[role], form or "full"))
        if slot in ("talk", "clause") or slot.startswith("question"):
            text = re.sub("[<>]", "", next(self.statements if slot in ("talk", "clause") else self.questions))
            if slot in ("clause", "question_") and (self.language != "en" or re.match(_OPENERS, text)):
                return text[0].lower() + text[1:]
            return f"{text[:-1]}," if slot == "question," else text
        if slot == "name":
            return self.names.person().full
        return self.outlet if slot == "outlet" else self.names.word(slot != "given")
