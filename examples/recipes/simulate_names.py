"""Simulated conversations of kinds that the training corpus lacks: short scenes, meetings, calls, radio.

The lines that name people come from the templates here. The talk between them is drawn from the corpus.
In a template, {a} is the full name of person a, {a1} the first name, {a2} a title and surname, and
{x} someone who is only talked about. "a: one | two" has person a say either.
"""

import re
from collections.abc import Sequence
from random import Random

from spkplug import Conversation, NamedConversation, Segment
from spkplug_names.lists import name_lists

PHRASES = {
    "hi": "Hi. | Hello. | Hey. | Hi, everyone. | Hello, everyone. | Good morning. | Good evening. | "
    "Okay. | Sure. | ",
    "me": "I'm | I'm | I am | My name is | My name's",
    "job": "an engineer | a nurse | a historian | the project manager | a student | a writer | our "
    "designer | a professor of biology | the head of research | a reporter | the owner | a farmer"
    " | our new intern",
    "place": "Boston | Chicago | London | Ohio | Texas | Toronto | Sydney | Berlin | Denver | Cairo | "
    "Seattle",
    "outlet": "NPR | BBC | ABC | CBS | CNN | CBC",
    "glad": "Nice to meet you | Good to meet you | Pleased to meet you | Hi | Hello | Welcome | Good to "
    "see you",
    "having": "Thanks for having me | Thank you | Good to be here | My pleasure | Glad to be with you | Hi "
    "| Hello",
    "aside": " | | | | {x} said so last week. | I spoke to {x} about it. | {x1} couldn't make it today. | "
    "I'm {x1}'s neighbor. | This is {x1}'s idea. | We'll hear from {x} tomorrow. | Have you seen "
    "{x1}? | President {x} disagrees. | I'm no {x}. | I'm a big fan of {x}. | I'm with {x1} on "
    "that. | She walked in and said, I'm {x}. | That is what {x2} wants. | {x1} told me the same "
    "thing.",
}
_INTRODUCES = (
    "{hi} {me} {P}. | {hi} {me} {P}, and I'm {job}. | {hi} {me} {P}, {job} from {place}. {talk} | "
    "{hi} {me} {P1}. | {hi} {P} here. {talk} | And I'm {P}. | {hi} {me} {P}. {talk} | {P}, {job}."
)
SCRIPTS = {
    "meeting": f"""
        a: {{hi}} {{me}} {{a}}. Let's go round and introduce ourselves. | Let's get started. {{aside}}
        b: {_INTRODUCES.replace("P", "b")}
        a: Thanks, {{b1}}. | Thank you. Who's next? | Great. {{c1}}? | Welcome, {{b1}}. \
           {{c1}}, go ahead. | -
        c: {_INTRODUCES.replace("P", "c")} | {{talk}}
        d: {_INTRODUCES.replace("P", "d")} | - | -""",
    "introductions": f"""
        a: {_INTRODUCES.replace("P", "a")} | {{hi}} | {{talk}}
        b: {{glad}}, {{a1}}. {{me}} {{b}}, and this is my colleague {{c}}. | {{me}} {{b}}. \
           Have you met {{c}}? | {{glad}}. {{me}} {{b1}}. This is {{c}}, {{job}}. | {{a1}}, meet {{c}}. | \
           Let me introduce {{c}}, {{job}}.
        c: {{glad}}, {{a1}}. | {{glad}}. {{talk}} | Thanks, {{b1}}. {{talk}} | {{glad}}. \
           Please, call me {{c1}}.
        a: {{glad}}, {{c1}}. {{aside}} | {{talk}} | -""",
    "host": """
        a: {hi} {me} {a}, and this is {b}. | Welcome. {me} {a}. With me is {b}, {job}. | \
           {talk} Please welcome {b}.
        b: Thanks, {a1}. And I'd like to introduce {c}, {job}. | {having}. {talk} I've brought \
           along {c}. | {having}, {a1}. This is my friend {c}.
        c: Thank you, {b1}. {talk} | {hi} {talk} | {hi} {me} {c}. | {having}.""",
    "interview": """
        a: {me} {a}. {talk} {aside} My guest is {b}, {job}. Welcome. | {talk} {aside} {b} is \
           {job} in {place}, and joins us now. Good morning. | {talk} I asked {b}, {job}, what happened. \
           | This is {a}. {talk} {aside} We're joined by {b}. {b2}, thanks for coming in. | {talk} \
           {aside} For more, we turn to {outlet}'s {b}. Hi, {b1}.
        b: {having}. | {having}, {a1}. | {talk}
        ...
        a: That's {b}, {job}. Thanks so much. | {b}, thank you. | {talk} | Thank you, {b2}.
        b: Thank you. | You're welcome. | Thanks, {a1}. | -""",
    "report": """
        a: {talk} {aside} {outlet}'s {b} reports. | {me} {a}. {talk} {b} has the story. | \
           {talk} As {b} reports from {place}, that may change. {talk} | {aside} {talk} Here's {outlet}'s \
           {b}.
        b: {talk} {aside} {c} is {job}. | {talk} {c}, {job} in {place}, says it is not so \
           simple. | {aside} {talk}
        c: {talk}
        b: {talk} {aside} {talk} | That's {c}. {talk} | {talk} But {d} disagrees.
        d: {talk}
        b: {talk} {b}, {outlet} News, {place}. | {talk} For {outlet} News, I'm {b} in {place}. \
           | {talk} {aside}""",
    "live": """
        a: {talk} {aside} {outlet}'s {b} is live in {place} with more. {b1}, what are you \
           hearing? | {talk} Let's get right to {b} in {place}. {b1}? | {talk} {b} joins us now. Good \
           morning. | {talk} {aside} Here's {b}.
        b: Well, {a1}, it has been a long night. {talk} {aside} Take a listen. | Good morning, \
           {a1}. {talk} Here is what {c} had to say. | That's right, {a1}. {talk} {aside} | {talk} We \
           caught up with {c}, {job}.
        c: {talk}
        b: {talk} {aside} {talk} {a1}? | {talk} Back to you, {a1}. | {talk} {aside} | {talk} {a1}.
        a: All right, {b}, thank you. {talk} {aside} | {b} in {place}, thanks. {talk} | \
           Thanks, {b1}. {aside}""",
    "phone-in": """
        a: {talk} Let's go to {b1} in {place}. {b1}, you're on the air. | {me} {a}. {talk} \
           {b1} is calling from {place}. Go ahead. | {talk} We have an email from {x1} in {place}. {talk} \
           Our next caller is {b1}.
        b: Hi, {a1}. {talk} | Thanks for taking my call. {talk} {aside} | Hi. {talk}
        a: Thanks for the call, {b1}. {talk} Next, {c1}, with us from {place}. | {talk} {c1}, \
           go ahead please.
        c: Hi. {talk} | Yes, hello. {talk}""",
    "call": """
        a: Thank you for calling. This is {a1}. How can I help you? | Hello, {a} speaking. | \
           Hello? | {hi} This is {a}.
        b: Hi, this is {b}. I'm calling for {x}. | Hi, it's {b1}. {talk} | Hi, {a1}. {me} {b}. \
           {talk} | Is this {x}? | Hello, may I speak to {x1}?
        a: I'm afraid {x1} isn't here. Can I have your name? | Who's calling, please? | What's your name?
        b: {b}. | It's {b}. | {me} {b}. | {talk}""",
    "nobody": """
        a: {talk} {aside} | Hey, {b1}. {aside} | What do you make of {x}? | {x} gave a speech \
           today. {talk}
        b: {aside} {talk} | I think {x} is wrong. {talk} | {talk} | Well, {x2} has a point. {aside}""",
}
_CHAT = (
    "{talk} | {talk} | {talk} | {talk} {aside} | {aside} {talk} | What do you think, {N1}? | {N1}, can "
    "you say more? | Thanks, {L1}. {talk} | Well, {L1}, that depends. {talk} | That's right, {L1}. | "
    "Like {L1} said. {talk}"
)
_PLAIN_SENTENCE = re.compile(r"(?<=[.?] )[A-Z][a-z']* (?:[a-z', ]|I ){12,140}[.?]")


def simulated(corpus: Sequence[NamedConversation], count: int, seed: int = 0) -> list[NamedConversation]:
    random = Random(seed)
    texts = (segment.text for example in corpus for segment in example.conversation.segments[:12])
    talk = [sentence for text in texts for sentence in _PLAIN_SENTENCE.findall(text)]
    people = sorted({name for example in corpus for name in example.names.values() if name.count(" ") == 1})
    lists = name_lists()
    given, family = (
        sorted(n.title() for n in names if n.isascii() and n.isalpha())
        for names in (lists.given, lists.family)
    )

    def person() -> tuple[str, str]:
        if random.random() < 0.25:
            return random.choice(given), random.choice(family)
        return random.choice(people).split()[0], random.choice(people).split()[1]

    return [
        _scene(f"simulated/{n}", {role: person() for role in "abcdx"}, talk, random) for n in range(count)
    ]


def _scene(
    recording: str, cast: dict[str, tuple[str, str]], talk: list[str], random: Random
) -> NamedConversation:
    def filled(choices: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda match: value(match[1]), random.choice(choices.split("|")).strip())

    def value(slot: str) -> str:
        if slot == "talk":
            return " ".join(random.choices(talk, k=random.randint(1, 3)))
        if slot in PHRASES:
            return filled(PHRASES[slot])
        first, last = cast[slot[0]]
        return {"": f"{first} {last}", "1": first, "2": f"{random.choice(['Dr.', 'Ms.', 'Mr.'])} {last}"}[
            slot[1:]
        ]

    def chat() -> None:
        voices = sorted({role for role, _ in lines})
        order = [lines[-1][0]]
        for _ in range(random.choice([0, 0, 1, 2, 4, 8, 14]) + 1):
            order.append(random.choice([role for role in voices if role != order[-1]] or voices))
        for last, role, following in zip(order, order[1:], order[2:], strict=False):
            lines.append((role, filled(_CHAT.replace("{L", "{" + last).replace("{N", "{" + following))))

    lines: list[tuple[str, str]] = []
    kind, script = random.choice(list(SCRIPTS.items()))
    for line in map(str.strip, script.strip().splitlines()):
        if line == "...":
            chat()
        elif (text := filled(line[2:])) != "-":
            lines.append((line[0], text))
    if kind not in ("interview", "report", "live"):
        chat()
    segments = tuple(Segment(None, None, role, " ".join(text.split())) for role, text in lines)
    names = {role: " ".join(cast[role]) for role, _ in lines}
    return NamedConversation(Conversation(recording=recording, segments=segments), names)
