"""Who appears where, over several recordings."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import attrs

from spkplug import Result, Seconds, name_key
from spkplug_review.talk import Line, Talker, length, lines_of, talkers


@attrs.frozen(eq=False)
class Recording:
    """All that the index needs of a result. `url` leads to its page, and `audio_url` to its sound.

    `name` is the result's own, which evidence cites. Voice ids hold among results with the same `linked`.
    """

    name: str
    title: str
    url: str
    audio_url: str | None
    duration: Seconds
    talkers: Sequence[Talker]
    linked: str | None = None

    @classmethod
    def of(
        cls,
        result: Result,
        title: str,
        url: str,
        audio_url: str | None,
        order: Iterable[str] = (),
        lines: Sequence[Line] = (),
    ) -> "Recording":
        """`lines` stand in for the segments of a result that was read without them."""
        lines, linked = lines or lines_of(result), result.pipeline.get("linked")
        found = talkers(result, order, lines)
        return cls(result.recording, title, url, audio_url, length(result, lines), found, linked)

    @property
    def named_share(self) -> float:
        total = sum(talker.seconds for talker in self.talkers)
        return sum(talker.seconds for talker in self.talkers if talker.speaker.name) / (total or 1)


@attrs.frozen(eq=False)
class Person:
    """`numbers` are the places of their recordings in the index."""

    appearances: list[tuple[Recording, Talker]] = attrs.Factory(list)
    numbers: set[int] = attrs.Factory(set)

    @property
    def seconds(self) -> Seconds:
        return sum(talker.seconds for _, talker in self.appearances)

    @property
    def is_named(self) -> bool:
        return bool(self.appearances[0][1].speaker.name)

    @property
    def clearest(self) -> tuple[Recording, Talker]:
        """The appearance to listen to, and to enrol from."""

        def clarity(appearance: tuple[Recording, Talker]) -> tuple[bool, bool, Seconds]:
            recording, talker = appearance
            return recording.audio_url is not None, not talker.sample_overlaps, talker.seconds

        return max(self.appearances, key=clarity)


def people(recordings: Sequence[Recording]) -> list[Person]:
    """The most talkative first."""
    found: dict[Hashable, Person] = defaultdict(Person)
    for number, recording in enumerate(recordings):
        for talker in recording.talkers:
            person = found[identity(recording, talker)]
            person.appearances.append((recording, talker))
            person.numbers.add(number)
    return sorted(found.values(), key=lambda person: (-person.seconds, -len(person.appearances)))


def identity(recording: Recording, talker: Talker) -> Hashable:
    """Equal for the appearances of one person."""
    speaker = talker.speaker
    voice = (recording.linked, speaker.voice) if speaker.voice else (recording.url, speaker.id)
    name = name_key(speaker.name) if speaker.name else ""
    # A first name that was only said aloud does not make two voices one person.
    tells_apart = " " in name or (name and speaker.source != "text")
    return name if tells_apart else (name, voice)
