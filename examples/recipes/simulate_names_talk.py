"""Simulated podcasts, meetings and calls, in each language that has a names_talk_*.txt.

The lines that name people are model-written. In English, the talk between them is from the corpus. In the
other languages it is model-written too, which costs little, since their gloss blanks nearly all of it.
"""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from simulate_names_script import Names, Person, Script, expanded, fillers_of, grammar
from spkplug import NamedConversation

LANGUAGES = sorted(path.stem.rpartition("_")[2] for path in Path(__file__).parent.glob("names_talk_*.txt"))
ENGLISH_SHARE = 0.4


def chat(script: Script, people: Sequence[Person]) -> None:
    random, speaker = script.random, script.turns[-1][0] if script.turns else people[0]
    calls = random.choice([0, 0.05, 0.15, 0.4])
    for _ in range(random.choice([0, 1, 2, 3, 5, 8, 14, 24])):
        following = random.choice([each for each in people if each is not speaker] or people)
        if following is not speaker:
            script.say(speaker, "<ask>" if script.maybe(calls) else "({question}|)", following)
            script.say(following, "<answer>", speaker, calls / 2)
        script.say(following, "<gossip>", chance=script.gossip)
        for _ in range(random.choice([1, 1, 2, 3, 6])):
            script.say(following, "{talk}")
        speaker = following


def greet(script: Script, person: Person, chance: float) -> None:
    script.say(script.host, "<hello>", person, chance)
    script.say(person, "(<reply>|<reply> {talk}|{talk} {talk})")


def podcast(script: Script) -> None:
    host, random = script.host, script.random
    cohosts = [script.names.person(nameless=0.1) for _ in range(random.choice([0, 0, 1, 1, 1, 2]))]
    guests = [
        script.names.person(nameless=0.05)
        for _ in range(random.choice([0, 0, 1, 2] if cohosts else [1, 1, 1, 2]))
    ]
    people = [host, *cohosts, *guests]
    script.say(random.choice(people), "{talk}(| {talk})", chance=0.15)
    script.say(host, "<opening>(| {talk})", chance=0.85)
    for other in people[1:]:
        if other is people[1] and script.maybe(0.3):
            script.say(host, "<self and>", other)
        else:
            script.say(host, "<self>", chance=0.7 * (other is people[1]))
            if other in cohosts and script.maybe(0.35):
                script.say(other, "(<also>|<self>)")
                continue
            script.say(host, "<gossip>", chance=script.gossip)
            script.say(host, "<cohost>" if other in cohosts else "<guest>", other, 0.85)
        script.say(host, "{talk}(| {talk}| {talk} {talk} {question})", chance=0.4)
        for _ in range(random.choice([0, 0, 0, 0, 3, 8])):
            script.say(host, "{talk}")
        greet(script, other, 0.35)
        script.say(other, "<self>", chance=0.08)
    chat(script, people)
    if script.maybe(0.4):
        script.say(host, "<thanks>", last := random.choice(people[1:]))
        script.say(last, "(<bye>|<thanks>)", host, 0.8)


def meeting(script: Script) -> None:
    people = [script.host, *(script.names.person(nameless=0.15) for _ in range(script.random.randint(1, 4)))]
    script.say(script.host, "(<opening>|<opening> <self>|<self>)(| {talk})")
    for person in people[1:]:
        script.say(script.host, "<ask>", person, 0.3)
        script.say(person, "(<self>|<self>|<also>)(| {talk})" if script.maybe(0.8) else "{talk}")
        script.say(script.host, "<thanks>", person, 0.2)
    chat(script, people)


def roll_call(script: Script) -> None:
    """Round a table, most people give their name with no "I'm" before it."""
    people = [script.host, *(script.names.person() for _ in range(script.random.randint(2, 5)))]
    script.say(script.host, "(<opening> |{talk} |)<round>(| <roll call>| <self>)")
    for person in people[1:]:
        script.say(person, "(<roll call>|<roll call>|<roll call>|<self>)(|| {talk})")
    script.say(script.host, "(<bye> |){talk}")
    chat(script, people)


def call(script: Script) -> None:
    caller = script.names.person(nameless=0.2)
    script.say(script.host, "<phone>(| {question})")
    script.say(caller, "(<hello:h> |)(<phone>|<self>) {talk}")
    script.say(script.host, "<hello>", caller, 0.4)
    chat(script, [script.host, caller])


def strangers(script: Script) -> None:
    """Nobody's name is said but those of people who are discussed."""
    people = [script.names.person(nameless=1) for _ in range(script.random.randint(1, 3))]
    script.gossip = 0.5
    script.say(people[0], "(<opening> |)({talk} |)<gossip>(|| {question}| {talk})")
    script.say(people[-1], "(<gossip> {talk}|{talk}|{talk}|{question}|<bye>)")
    chat(script, people)


KINDS = {podcast: 6, meeting: 1.5, roll_call: 1, call: 1, strangers: 2.5}


def simulated_talks(
    corpus: Sequence[NamedConversation], count: int, seed: int = 0
) -> list[NamedConversation]:
    random = Random(seed)
    names, fillers, talks = Names(corpus, random), fillers_of(corpus), []
    for number in range(count):
        language = (
            "en"
            if random.random() < ENGLISH_SHARE
            else random.choice([each for each in LANGUAGES if each != "en"])
        )
        rules = grammar(f"names_talk_{language}.txt")
        if language == "en":
            rules, filler = grammar("names_broadcast.txt") | rules, random.choice(fillers)
        else:
            filler = [expanded(random.choice(rules[kind]), random) for kind in ("statement", "question") * 30]
        script = Script(names, filler, random, rules, language)
        random.choices(list(KINDS), list(KINDS.values()))[0](script)
        talks.append(script.example(f"simulated/t{number}"))
    return talks
