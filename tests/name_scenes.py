"""Conversations written as "A: words", for the naming tests."""

from functools import cache

from spkplug import Conversation, Segment
from spkplug_names import Maxent, Scene


def conversation(script, **evidence):
    lines = [line.strip().split(": ", 1) for line in script.strip().splitlines()]
    segments = tuple(Segment(5.0 * at, 5.0 * at + 4, who, text) for at, (who, text) in enumerate(lines))
    return Conversation(recording="show", segments=segments, **evidence)


@cache
def shipped():
    return Maxent.shipped()


def scene(script, **evidence):
    return Scene.read(conversation(script, **evidence), shipped().vocabulary)


def named(script, threshold=0.9, **evidence):
    answers = shipped().resolve(conversation(script, **evidence))
    return {who: best.name for who, (best, *_) in answers.items() if best.confidence >= threshold}


def confidence(script, who, name, **evidence):
    candidates = shipped().resolve(conversation(script, **evidence)).get(who, ())
    return next((each.confidence for each in candidates if each.name == name), 0.0)
