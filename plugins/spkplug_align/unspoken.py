"""Lines of a script that nobody says. They stay in the result, without length, and get no subtitle."""

from collections.abc import Collection, Sequence

import attrs

from spkplug import Result, Segment
from spkplug_align.dialogue import ends_sentence, is_speech, without_sounds

UNSPOKEN = "unspoken"


def is_unspoken(segment: Segment) -> bool:
    return segment.extra.get(UNSPOKEN) is True


def as_unspoken(segment: Segment) -> Segment:
    return attrs.evolve(segment, extra={**segment.extra, UNSPOKEN: True})


def with_headings_apart(script: Result, unheard: Collection[int]) -> Result:
    """Marks the `unheard` lines that are no dialogue. The others may be replies that the recogniser missed.

    Dialogue is a sentence with a speaker. In a script without punctuation, its speaker is heard elsewhere.
    """
    heard = [each for at, each in enumerate(script.segments) if at not in unheard and is_speech(each.text)]
    talkers, punctuated = {each.speaker for each in heard}, 2 * sum(map(_is_sentence, heard)) > len(heard)
    lines = list(script.segments)
    for at in unheard:
        line = lines[at]
        if line.speaker and _is_sentence(line):
            continue
        if line.speaker not in talkers:  # In `Title: Pilot`, what looked like a label is part of the text.
            line = attrs.evolve(line, text=": ".join(filter(None, (line.speaker, line.text))))
        elif not punctuated or _is_sentence(line):
            continue
        lines[at] = as_unspoken(attrs.evolve(line, speaker=None))
    gone = _ids(script.segments) - _ids(lines)
    speakers = tuple(each for each in script.speakers if each.id not in gone)
    return attrs.evolve(script, segments=tuple(lines), speakers=speakers)


def _is_sentence(line: Segment) -> bool:
    return ends_sentence(without_sounds(line.text).strip())


def _ids(lines: Sequence[Segment]) -> set[str | None]:
    return {each.speaker for each in lines}
