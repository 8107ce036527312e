"""Simulated radio and television: short interviews, panels, reports, essays and phone-ins.

The corpus has whole programmes with many voices, and hardly any short items. The lines that name people
come from names_broadcast.txt. The talk between them is from one real recording for each scene, so that
turns have real lengths, and people who are only discussed keep coming up.
"""

from collections.abc import Sequence
from random import Random

from simulate_names_script import Names, Person, Script, fillers_of, grammar
from spkplug import NamedConversation


def clip(script: Script, narrator: Person) -> None:
    """Tape of a newsmaker, or of someone whom nobody names."""
    named = script.maybe(0.6)
    voice = script.topic if named and script.maybe(0.5) else script.names.person(nameless=not named)
    before = script.maybe(0.8)
    script.say(narrator, "<tape>" if named and before else "<nameless tape>", voice)
    script.talk(voice, 1, 3)
    if not named and script.maybe(0.3):
        script.talk(script.names.person(nameless=1), 1, 2)
    script.say(narrator, "<tape after>", voice, named * (0.25 if before else 1))


def lead(script: Script) -> None:
    script.talk(script.host, 0, 3)
    for _ in range(script.random.choice([0, 0, 1, 1, 2, 3])):
        script.say(script.host, "<news>(| {talk})")
    if script.maybe(0.2):
        clip(script, script.host)
        script.talk(script.host, 0, 2)


def exchange(script: Script, host: Person, guest: Person, addressed: float) -> None:
    script.talk(host, 0, 2)
    question = "<about>" if script.maybe(script.gossip) else "({question}|{question}|{talk})"
    script.say(host, "<ask>" if script.maybe(addressed) and not guest.nameless else question, guest)
    script.say(guest, "(Well|You know|Yes|Absolutely), {h.first}, {clause}", chance=0.08, h=host)
    script.talk(guest, 1, 6)
    if script.maybe(0.15):
        script.say(host, "(Right|Yeah|Wow|Really|Mm-hmm|OK).")
        script.talk(guest, 1, 4)


def interview(script: Script) -> None:
    host, guest, random = script.host, script.names.person(nameless=0.04), script.random
    if script.maybe(0.06):
        script.talk(guest, 1, 3)
    lead(script)
    style = random.choices(["live", "taped", "late", "unsaid", "colleague"], [11, 6, 1, 1, 1.5])[0]
    narrated = 0.3 * (style != "live" and script.maybe(0.5))
    if style == "colleague":
        host = script.names.person(nameless=0.2)
        script.say(script.host, "<another host>", guest, h=host)
    elif style == "live":
        if script.maybe(0.2):
            host = script.names.person(nameless=0.6)
        script.say(host, "<invite>", guest)
        if script.maybe(0.75):
            script.say(host, "<welcome>", guest)
            script.say(guest, "<greet>", chance=0.9, h=host)
    elif style == "taped":
        script.say(host, "<taped>", guest)
        if script.maybe(0.2):
            host = script.names.person(nameless=0.6)
            script.say(host, "(<narration> |<welcome> |){question}", guest)
    if style in ("taped", "late") or (style == "colleague" and script.maybe(0.5)):
        script.talk(guest, 1, 5)
        script.say(host, "<source after>" if style == "late" else "(<bio>|<invite>|{talk})", guest)
    for _ in range(random.choice([1, 2, 3, 4, 5, 6, 8, 11])):
        if script.maybe(0.04):
            clip(script, host)
        script.say(host, "<reset>", guest, 0.04)
        script.say(host, "<narration>", guest, narrated)
        exchange(script, script.host if script.maybe(0.03) else host, guest, 0.1)
        script.say(
            guest,
            "(People say,|She said,|They call me|As for) ({p.first}|{p.formal}|{p}), {clause}",
            chance=0.02,
        )
    if thanked := script.maybe(0.8 if style == "live" else 0.4):
        script.say(host, "<thank>", guest)
        script.say(guest, "<parting>", chance=0.85, h=host)
    closing = "<another host after>" if style == "colleague" else "<back>"
    closer = script.host if style == "colleague" or script.maybe(0.3) else host
    script.say(closer, closing, guest, 0.3 if thanked else 0.85, h=host)


def panel(script: Script) -> None:
    host, random = script.host, script.random
    guests = [script.names.person() for _ in range(random.choice([2, 2, 2, 3, 3, 4]))]
    lead(script)
    if script.maybe(0.15):
        host = script.names.person()
        script.say(script.host, "<hand over>(| {p.first}?)", host)
        script.say(host, "Thanks, {h.first}.", chance=0.5)
    one_by_one = script.maybe(0.25)
    for guest in guests:
        script.say(host, "<panel>" if guest is guests[0] else "<panel more>", guest)
        if one_by_one:
            script.say(host, "<welcome>", guest)
            script.say(guest, "<greet>", h=host)
    script.say(host, "<panel welcome>", chance=0.8 * (not one_by_one))
    for guest in guests if script.maybe(0.7) else random.sample(guests, len(guests)):
        script.say(guest, "<greet>", chance=0.6 * (not one_by_one), h=host)
    last = None
    for number in range(random.randint(len(guests), 4 * len(guests))):
        guest = random.choice([each for each in guests if each is not last])
        if last and script.maybe(0.2):
            script.say(guest, "<agree>", chance=0.4, q=last, h=host)
            script.talk(guest, 1, 5)
        else:
            exchange(script, host, guest, 0.8 if number else 0.95)
        if script.maybe(0.3):
            exchange(script, host, guest, 0.1)
        last = guest
    together = script.maybe(0.6)
    for guest in guests:
        script.say(host, "(<back>|<labelled>.)" if together else "<thank>", guest, 0.9)
        script.say(guest, "<parting>", chance=0.7 * (not together), h=host)
    script.say(host, "(Thanks to you both|Thank you all|Thanks so much).", chance=together)
    for guest in random.sample(guests, len(guests)):
        script.say(guest, "<parting>", chance=0.6 * together, h=host)


def sources(script: Script, reporter: Person, unnamed: float) -> None:
    """On television, a caption names most of them, so the words do not."""
    heard: list[Person] = []
    for _ in range(script.random.randint(1, 7)):
        script.talk(reporter, 0, 3)
        script.say(reporter, "<news>", chance=script.gossip)
        if heard and script.maybe(0.35):
            source = script.random.choice([heard[-1], *heard])
            script.say(reporter, "<source again>", source)
            script.talk(source, 1, 3)
        elif script.maybe(0.15):
            clip(script, reporter)
        else:
            heard.append(source := script.names.person(nameless=unnamed))
            before = script.maybe(0.75)
            script.say(reporter, "<source>" if before and not source.nameless else "<nameless tape>", source)
            script.talk(source, 1, 4)
            script.say(reporter, "{talk}" if before else "<source after>", source)
    script.talk(reporter, 1, 3)


def report(script: Script) -> None:
    reporter, television = script.names.person(nameless=0.05), script.maybe(0.4)
    lead(script)
    script.say(script.host, "<hand over>", reporter, 0.93)
    if script.maybe(0.15):
        script.talk(script.names.person(nameless=1), 1, 2)
    script.talk(reporter, 1, 4)
    sources(script, reporter, 0.6 if television else 0.12)
    script.say(reporter, "<sign off>", chance=0.75)
    script.say(script.host, "<live thanks>", reporter, 0.4 * television)


def live(script: Script) -> None:
    host, reporter = script.host, script.names.person(nameless=0.03)
    lead(script)
    script.say(host, "<live>", reporter)
    script.say(reporter, "<live reply>")
    script.talk(reporter, 2, 7)
    if script.maybe(0.4):
        sources(script, reporter, 0.6)
    for _ in range(script.random.choice([0, 0, 1, 2, 4])):
        exchange(script, host, reporter, 0.3)
    script.say(reporter, "({h.first}?|{h.first}.|Back to you, {h.first}.)", chance=0.4)
    script.say(
        script.names.person(nameless=0.7) if script.maybe(0.15) else host, "<live thanks>", reporter, 0.85
    )


def essay(script: Script) -> None:
    writer = script.names.person(nameless=0.03)
    if script.maybe(0.1):
        script.talk(writer, 1, 1)
    lead(script)
    script.say(script.host, "<essay>", writer, 0.93)
    script.talk(writer, 4, 14)
    for _ in range(script.random.choice([0, 0, 0, 1, 2])):
        clip(script, writer) if script.maybe(0.7) else sources(script, writer, 0.2)
        script.talk(writer, 2, 8)
    script.say(writer, "I'm {p}.", chance=0.15)
    script.say(script.host, "<back>", writer, 0.85)


def phone_in(script: Script) -> None:
    host, guest = script.host, script.names.person()
    lead(script)
    script.say(host, "<invite> <welcome>", guest)
    script.say(guest, "<greet>")
    for _ in range(script.random.randint(2, 5)):
        for _ in range(script.random.randint(1, 2)):
            exchange(script, host, guest, 0.3)
        script.say(host, "<reset>", guest, 0.2)
        script.say(host, "<mail>", chance=0.3)
        script.say(host, "<caller>", caller := script.names.person())
        script.say(caller, "<caller reply>", chance=0.8)
        script.say(host, "(Hi|Go ahead)(|, {p.first}).", caller, 0.4)
        script.talk(caller, 2, 6)
        if script.maybe(0.5):
            script.say(guest, "(Well|Thanks|You know), {p.first}, {clause}", caller, 0.3)
            script.talk(guest, 2, 5)
        script.say(host, "<caller thanks>", caller, 0.7)
        script.say(caller, "<parting>", chance=0.4)
    script.say(host, "<thank>", guest)
    script.say(guest, "<parting>")


ITEMS = {interview: 9, panel: 3, report: 4, live: 2, essay: 1.5, phone_in: 1}


def simulated_broadcasts(
    corpus: Sequence[NamedConversation], count: int, seed: int = 0
) -> list[NamedConversation]:
    random = Random(seed)
    names, fillers, rules = Names(corpus, random), fillers_of(corpus), grammar("names_broadcast.txt")
    return [
        _broadcast(f"simulated/b{n}", Script(names, random.choice(fillers), random, rules))
        for n in range(count)
    ]


def _broadcast(recording: str, script: Script) -> NamedConversation:
    random = script.random
    if script.maybe(0.2):
        script.say(script.names.person(nameless=0.5), "(<self>|<station>|<news>)(| {talk})(| {talk})")
    script.say(script.host, "<self>", chance=0.45)
    for item in random.choices(list(ITEMS), list(ITEMS.values()), k=random.choice([1, 1, 1, 1, 1, 2, 3])):
        item(script)
        script.say(script.host, "<tease>", chance=0.2)
        script.topic = script.names.person()
    return script.example(recording)
