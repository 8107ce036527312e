"""Respell: write misheard names in this run's own transcription as the user spells them."""

import re
from collections.abc import Mapping
from itertools import accumulate

import attrs
import numpy as np

from spkplug import Conversation, Segment, Word
from spkplug.contracts import blaming
from spkplug_run.records import Inputs, Transcript
from spkplug_run.setup import Setup


def respell(inputs: Inputs, transcript: Transcript, setup: Setup) -> Transcript:
    result, context = transcript.result, inputs.context
    labels = tuple(each.label for each in result.speakers if each.source == "transcript")
    if not (transcript.is_transcribed and (context.cast or context.notes or setup.spellings or labels)):
        return transcript
    if not (resolver := setup.resolver):
        return transcript
    conversation = Conversation(
        recording=result.recording,
        segments=result.segments,
        cast=context.cast,
        language=result.language,
        spellings=setup.spellings + labels,
        notes=context.notes,
    )
    with blaming(resolver):
        spellings = {heard: spelt for heard, spelt in resolver.respellings(conversation).items() if heard}
    if not spellings:
        return transcript
    # A file's name, such as ada_lovelace.wav, has letters to go by but no capitals.
    spellings |= {h: s.title() for h, s in spellings.items() if s.islower() and s not in context.cast}
    longest_first = sorted(spellings, key=len, reverse=True)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")
    segments = tuple(_respelt(each, pattern, spellings) for each in result.segments)
    return attrs.evolve(transcript, result=attrs.evolve(result, segments=segments))


def _respelt(segment: Segment, pattern: re.Pattern[str], spellings: Mapping[str, str]) -> Segment:
    text = pattern.sub(lambda found: spellings[found[0]], segment.text)
    if text == segment.text:
        return segment
    words = list(segment.words)
    starts = [0, *accumulate(len(word.text) + 1 for word in words)]
    for found in reversed([*pattern.finditer(" ".join(word.text for word in words))]):
        first, last = (np.searchsorted(starts, [found.start(), found.end() - 1], "right") - 1).tolist()
        old = " ".join(word.text for word in words[first : last + 1])
        new = old[: found.start() - starts[first]] + spellings[found[0]] + old[found.end() - starts[first] :]
        words[first : last + 1] = _in_place_of(words[first : last + 1], new.split())
    return attrs.evolve(segment, text=text, words=tuple(words))


def _in_place_of(old: list[Word], texts: list[str]) -> list[Word]:
    """Where the number of words changes, the new ones share the time evenly."""
    if len(old) == len(texts):
        return [attrs.evolve(word, text=text) for word, text in zip(old, texts, strict=True)]
    edges = np.linspace(old[0].start or 0, old[-1].end or 0, len(texts) + 1).round(3).tolist()
    return [
        attrs.evolve(old[0], text=text, start=edges[at], end=edges[at + 1]) for at, text in enumerate(texts)
    ]
