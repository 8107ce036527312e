"""Transcripts as they arrive from recognisers and diarizers, made from clean ones for training."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from random import Random

import attrs

from spkplug import NamedConversation, Segment
from spkplug_names.language import Language, english, language_of, languages
from spkplug_names.lists import name_lists
from spkplug_names.matching import name_words
from spkplug_names.text import tokens_of

WRONG_TURN_SHARE = 0.1
CAST_SHARE, MASKED_SHARE = 0.4, 0.25
LONG = 20
_SENTENCE_GAP = re.compile(r"(?<=[.?!])\s+")
_SELF_INTRODUCTION = re.compile(r"I'm [A-Z]|name is")
_FULL_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+ [A-Z][a-z]+")
_PUNCTUATION = re.compile(r"[^\w\s'’]|(?<!\w)['’]|['’](?!\w)")
_MISHEARINGS = [
    *(("a", "e"), ("e", "i"), ("i", "ee"), ("o", "a"), ("u", "o"), ("e", "a"), ("y", "ie"), ("er", "a")),
    *(("t", "d"), ("d", "t"), ("b", "p"), ("k", "g"), ("c", "k"), ("m", "n"), ("n", "m"), ("s", "z")),
    *(("v", "b"), ("f", "v"), ("l", "ll"), ("r", ""), ("h", ""), ("n", "nd"), ("s", "ts")),
]


def lower_cased(example: NamedConversation, apostrophes: bool = True) -> NamedConversation:
    """In lower case, without punctuation."""

    def plain(text: str) -> str:
        text = _PUNCTUATION.sub(" ", text.lower())
        return " ".join((text if apostrophes else text.replace("'", "").replace("’", "")).split())

    return _with(
        example, (attrs.evolve(each, text=plain(each.text)) for each in example.conversation.segments)
    )


def with_wrong_turns(example: NamedConversation, random: Random) -> NamedConversation:
    """With a tenth of the turns given to another speaker."""
    segments = list(example.conversation.segments)
    speakers = list(dict.fromkeys(segment.speaker for segment in segments))
    for number, segment in enumerate(segments):
        if len(speakers) > 1 and random.random() < WRONG_TURN_SHARE:
            other = (speakers.index(segment.speaker) + random.randrange(1, len(speakers))) % len(speakers)
            segments[number] = attrs.evolve(segment, speaker=speakers[other])
    return _with(example, segments)


def with_split_speaker(example: NamedConversation, random: Random) -> NamedConversation:
    """With one person under two ids, either from some turn onwards or here and there."""
    segments = list(example.conversation.segments)
    speaker = random.choice(segments).speaker
    if speaker is None:
        return example
    double, onset = f"{speaker} again", random.choice([0, random.randrange(len(segments))])
    for number, segment in enumerate(segments):
        if segment.speaker == speaker and (number >= onset if onset else random.random() < 0.35):
            segments[number] = attrs.evolve(segment, speaker=double)
    names = {**example.names, double: example.names[speaker]} if speaker in example.names else example.names
    return _with(attrs.evolve(example, names=names), segments)


def misheard(example: NamedConversation, random: Random) -> NamedConversation:
    """With some words of the speakers' names respelt or split, in one or two ways each."""

    def mishearing(word: str) -> str:
        if len(word) > 6 and random.random() < 0.15:
            return f"{word[: len(word) // 2]} {word[len(word) // 2 :].title()}"
        fitting = [(old, new) for old, new in _MISHEARINGS if old in word[1:]] or [("", "")]
        return word[0] + word[1:].replace(*random.choice(fitting), 1)

    words = sorted({word for name in example.names.values() for word in name_words(name)})
    forms = {
        word: [mishearing(word), *random.choice([[], [word], [mishearing(word)]])]
        for word in words
        if len(word) > 3 and random.random() < 0.5
    }
    return _reworded(example, r"[A-Z]\w+", lambda word: random.choice(forms[word]) if word in forms else word)


def with_lost_punctuation(example: NamedConversation, random: Random) -> NamedConversation:
    """With its capitals, but without many of its commas and some of its full stops."""
    share = random.choice([0.4, 0.7, 1.0])
    lost = {",": share, ".": share**3, "?": share**3}
    return _reworded(example, r"[,.?](?= |$)", lambda mark: mark * (random.random() >= lost[mark]))


def with_late_changes(example: NamedConversation, random: Random) -> NamedConversation:
    """With the first words of some turns given to the speaker before, as when a change is heard late."""
    segments, share = list(example.conversation.segments), random.choice([0.15, 0.5])
    for at in range(1, len(segments)):
        first, *rest = _SENTENCE_GAP.split(segments[at].text, 1)
        words = segments[at].text.split()
        size = len(first.split()) if len(first.split()) <= 8 and rest else random.randint(1, 2)
        if random.random() < share and size < len(words) and not _SELF_INTRODUCTION.search(first):
            segments[at - 1] = attrs.evolve(
                segments[at - 1], text=" ".join([segments[at - 1].text, *words[:size]])
            )
            segments[at] = attrs.evolve(segments[at], text=" ".join(words[size:]))
    return _with(example, segments)


def with_cast(example: NamedConversation, strangers: Sequence[str], random: Random) -> NamedConversation:
    """With a cast that may lack some who speak, and list some who never do, or who are only discussed."""
    people = sorted(
        {
            example.names[each.speaker]
            for each in example.conversation.segments
            if each.speaker and each.speaker in example.names
        }
    )
    kind = random.choices(["true", "replaced", "partial", "padded"], [5, 2, 1.5, 1.5])[0]
    cast = [name for name in people if kind in ("true", "padded") or random.random() < 2 / 3]
    if kind == "replaced":
        cast += random.choices(strangers, k=len(people) - len(cast))
    if kind == "padded":
        discussed = _FULL_NAME.findall(" ".join(each.text for each in example.conversation.segments))
        absent = [name for name in discussed if name.split()[0].lower() in name_lists().given]
        cast += [random.choice(strangers), *random.sample(absent, min(len(absent), random.randint(0, 2)))]
        cast += [name for name in example.names.values() if random.random() < 0.2]
    return attrs.evolve(
        example, conversation=attrs.evolve(example.conversation, cast=tuple(dict.fromkeys(cast)))
    )


@cache
def masks() -> list[Language]:
    """English as another language looks once it is glossed: only that language's cues are left."""
    chosen = [each for each in languages().values() if each.cues and not each.needs_cast] + [
        languages()["it"]
    ]
    return [
        Language(
            name="masked English",
            needs_cast=each.needs_cast,
            common=" ".join(english().common),
            cues={word: word for cue in each.cues for word in cue.split()},
        )
        for each in chosen
    ]


def excerpt(example: NamedConversation, random: Random) -> NamedConversation:
    """A clip, in which some speakers are never named and some of those named never speak."""
    segments = example.conversation.segments
    length = round(6 * 16 ** random.random())
    firsts = {segment.speaker: number for number, segment in reversed(list(enumerate(segments)))}
    entrance = max(0, random.choice(list(firsts.values())) - random.randint(1, 3))
    start = random.choice([entrance, entrance, random.randrange(len(segments))])
    return _with(example, segments[start : start + length])


def without_introductions(example: NamedConversation, random: Random) -> NamedConversation:
    """Without the sentences that give some speakers' surnames, so that they are only ever addressed."""
    names = [name.split() for name in example.names.values() if random.random() < 0.6]
    surnames = {words[-1] for words in names if len(words) > 1}

    def shortened(text: str) -> str:
        if not any(surname in text for surname in surnames):
            return text
        return " ".join(
            each for each in _SENTENCE_GAP.split(text) if not any(name in each for name in surnames)
        )

    return _with(
        example, (attrs.evolve(each, text=shortened(each.text)) for each in example.conversation.segments)
    )


def augmented(
    example: NamedConversation, strangers: Sequence[str], random: Random
) -> list[tuple[NamedConversation, Language | None]]:
    """The transcript, a damaged copy, and excerpts of a long one. Each may get a cast, and a mask."""
    turns = len(example.conversation.segments)
    if not turns:
        return []
    is_english = language_of(tokens_of(each.text) for each in example.conversation.segments[:40]) is english()

    def variant(copy: NamedConversation, harm: float) -> tuple[NamedConversation, Language | None]:
        long = len(copy.conversation.segments) >= LONG
        if harm and long and random.random() < 0.4:
            copy = without_introductions(copy, random)
        mask = random.choice(masks()) if harm and is_english and random.random() < MASKED_SHARE else None
        if (mask and mask.needs_cast) or (random.random() < CAST_SHARE and not copy.conversation.cast):
            copy = with_cast(copy, strangers, random)
        # In a short scene nothing can reveal a wrong turn, so it would only cap every confidence.
        damages = {
            misheard: 0.5,
            with_late_changes: 0.3,
            with_wrong_turns: 0.12 * long,
            with_split_speaker: 0.12,
            with_lost_punctuation: 0.2,
        }
        for damage, share in damages.items():
            copy = damage(copy, random) if random.random() < harm * share else copy
        if random.random() < 0.25 * harm:
            copy = lower_cased(copy, apostrophes=random.random() < 0.7)
        return copy, mask

    clips = [excerpt(example, random) for _ in range(min(2, turns // 40))]
    return [variant(example, 0), variant(example, 1), *(variant(clip, 0.4) for clip in clips)]


def _reworded(example: NamedConversation, pattern: str, change: Callable[[str], str]) -> NamedConversation:
    segments = example.conversation.segments
    return _with(
        example,
        (
            attrs.evolve(each, text=re.sub(pattern, lambda match: change(match[0]), each.text))
            for each in segments
        ),
    )


def _with(example: NamedConversation, segments: Iterable[Segment]) -> NamedConversation:
    return attrs.evolve(example, conversation=attrs.evolve(example.conversation, segments=tuple(segments)))
