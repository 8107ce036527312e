"""Who appears where, over several recordings."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path

import attrs

from spkplug import Result, Seconds, name_key
from spkplug_review.talk import Talker


@attrs.frozen(eq=False)
class Recording:
    """`number` is its place in the index, and `page` is where its own page was written."""

    number: int
    page: Path
    result: Result
    talkers: Sequence[Talker]

    @property
    def named_share(self) -> float:
        total = sum(talker.seconds for talker in self.talkers)
        return sum(talker.seconds for talker in self.talkers if talker.speaker.name) / (total or 1)


@attrs.frozen(eq=False)
class Person:
    appearances: Sequence[tuple[Recording, Talker]]

    @property
    def seconds(self) -> Seconds:
        return sum(talker.seconds for _, talker in self.appearances)

    @property
    def recordings(self) -> list[int]:
        return sorted({recording.number for recording, _ in self.appearances})

    @property
    def clearest(self) -> tuple[Recording, Talker]:
        """The appearance to listen to, and to enrol from."""

        def clarity(appearance: tuple[Recording, Talker]) -> tuple[bool, bool, Seconds]:
            recording, talker = appearance
            return recording.result.media is not None, talker.solo is not None, talker.seconds

        return max(self.appearances, key=clarity)


def people(recordings: Sequence[Recording]) -> list[Person]:
    """The most talkative first."""
    appearances: dict[Hashable, list[tuple[Recording, Talker]]] = defaultdict(list)
    for recording in recordings:
        for talker in recording.talkers:
            appearances[_identity(recording, talker)].append((recording, talker))
    found = [Person(each) for each in appearances.values()]
    return sorted(found, key=lambda person: (-person.seconds, -len(person.appearances)))


def _identity(recording: Recording, talker: Talker) -> Hashable:
    speaker = talker.speaker
    voice = speaker.voice or (recording.number, speaker.id)
    name = name_key(speaker.name or "")
    # A first name that was only heard does not make two voices one person.
    tells_apart = " " in name or (name and speaker.source != "text")
    return name if tells_apart else (name, voice)
