"""Transcripts as they arrive from recognisers and diarizers, made from clean ones for training."""

import re
from collections.abc import Iterable
from random import Random

import attrs

from spkplug import NamedConversation, Segment

WRONG_TURN_SHARE = 0.1
LONG = 20
_SENTENCE_GAP = re.compile(r"(?<=[.?!])\s+")
_PUNCTUATION = re.compile(r"[^\w\s'’]|(?<!\w)['’]|['’](?!\w)")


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


def augmented(example: NamedConversation, random: Random) -> list[NamedConversation]:
    """The transcript itself, a damaged copy, and excerpts of a long one."""

    def damaged(copy: NamedConversation, harm: float) -> NamedConversation:
        long = len(copy.conversation.segments) >= LONG
        if long and random.random() < 0.5:
            copy = without_introductions(copy, random)
        if random.random() > harm:
            return copy
        # In a short scene nothing can reveal a wrong turn, so it would only cap every confidence.
        kind = random.choices(["case", "turns", "split"], [0.5, 0.3 * long, 0.2])[0]
        if kind == "case":
            return lower_cased(copy, apostrophes=random.random() < 0.7)
        return with_wrong_turns(copy, random) if kind == "turns" else with_split_speaker(copy, random)

    turns = len(example.conversation.segments)
    if not turns:
        return []
    clips = [excerpt(example, random) for _ in range(min(2, turns // 40))]
    return [example, damaged(example, 0.75), *(damaged(clip, 0.2) for clip in clips)]


def _with(example: NamedConversation, segments: Iterable[Segment]) -> NamedConversation:
    return attrs.evolve(example, conversation=attrs.evolve(example.conversation, segments=tuple(segments)))
