"""The records that pass between the stages, in the order in which they are made."""

import pickle
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import attrs

from spkplug import Analysis, Candidate, Result, Speaker, Voiceprint, name_key
from spkplug_media.folders import as_text
from spkplug_media.memory import InMemory
from spkplug_media.recorded import RecordedAudio

SURE = 0.9  # From this confidence a name is settled, whatever threshold the user shows names at.


@attrs.frozen(eq=False)
class Job:
    """One recording to process. `place` is its path inside the output folder, without a suffix.

    media       its file, or the files of its microphones, or audio in memory; nothing for a transcript alone
    transcript  a file, or a transcript that is already read
    notes       files of show notes
    title       the recording's name, if that is not its file's stem
    """

    path: Path
    place: Path
    media: tuple[Path, ...] | InMemory = ()
    transcript: Path | Result | None = None
    cast_file: Path | None = None
    notes: tuple[Path, ...] = ()
    title: str = ""

    @property
    def name(self) -> str:
        return as_text(self.title or self.path.stem)

    @property
    def media_files(self) -> tuple[Path, ...]:
        return self.media if isinstance(self.media, tuple) else ()

    def __str__(self) -> str:
        return str(self.path)


@attrs.frozen
class Context:
    """What the user knows of one recording. If there is a `cast`, only its names may be given.

    `respelt` pairs each learned name that sounds like one of the cast with the cast's spelling.
    """

    cast: tuple[str, ...] = ()
    notes: str = ""
    respelt: tuple[tuple[str, str], ...] = ()

    def allows(self, name: str) -> bool:
        return not self.cast or name_key(name) in map(name_key, self.cast)


@attrs.frozen
class Inputs:
    """From `load`: the recording's audio, its transcript, or both."""

    job: Job
    audio: RecordedAudio | None
    transcript: Result | None
    context: Context
    notices: tuple[str, ...] = ()


@attrs.frozen
class Diarization:
    """From `diarize`: who speaks when, by voice alone. Every id is `unknown_N`, with or without a name.

    `analyses` and `sides` have one entry for each audio source, and `result` has all the sides' turns.
    """

    result: Result
    voiceprints: Mapping[str, Voiceprint]
    analyses: Sequence[Analysis]
    sides: Sequence[Result]
    notices: tuple[str, ...] = ()


@attrs.frozen
class Transcript:
    """From `align`: segments with speakers, and those speakers' voices by id.

    `matches` has the labeler's candidates for each speaker that the diarizer found. The other speakers
    are the transcript's own. `is_transcribed` says that the words are from this run's transcriber.
    """

    result: Result
    voiceprints: Mapping[str, Voiceprint] = attrs.field(factory=dict)
    matches: Mapping[str, tuple[Candidate, ...]] = attrs.field(factory=dict)
    is_transcribed: bool = False
    notices: tuple[str, ...] = ()


@attrs.frozen(eq=False)
class Person:
    """One speaker of one recording. `collect_evidence` sets these fields, from that recording alone:

    keeps_id    the id is a transcript's own
    id_is_name  that id is itself a name, which must not show once the speaker has lost it
    talks_with  the ids of those with whom they take turns
    correction  their name in `corrections.csv`; "" keeps them unnamed
    labelled    the name that the transcript or a microphone's file gives them
    matched     voices that the user enrolled, likeliest first
    recalled    learned voices, no surer than the evidence that they were learned from
    said        names from the words. The resolver has weighed the voice in, so the two never multiply
    by_ear      the `name_key`s of those names whose spelling is only a recogniser's

    `link` sets `group`, which is equal for one voice, and `fit`, the probability that they belong to it.
    `name` sets `speaker`, which has their best name, however unsure.
    """

    id: str
    recording: str = ""
    content: str = ""
    context: Context = Context()
    keeps_id: bool = False
    id_is_name: bool = False
    voice: Voiceprint | None = None
    talks_with: frozenset[str] = frozenset()
    correction: str | None = None
    labelled: Speaker | None = None
    matched: tuple[Candidate, ...] = ()
    recalled: tuple[Candidate, ...] = ()
    said: tuple[Candidate, ...] = ()
    by_ear: frozenset[str] = frozenset()
    group: int | str = 0
    fit: float = 1.0
    speaker: Speaker = attrs.field(default=Speaker(""))


@attrs.frozen(eq=False)
class Recording:
    """From `collect_evidence`. `stored` is the result with no names decided; a large batch compresses it.

    `corrections_used` has line numbers, and `resolver_notice` says why the words can name nobody.
    """

    job: Job
    stored: Result | bytes
    people: tuple[Person, ...]
    has_words: bool
    corrections_used: frozenset[int] = frozenset()
    resolver_notice: str | None = None
    notices: tuple[str, ...] = ()

    @staticmethod
    def compressed(result: Result) -> bytes:
        return zlib.compress(pickle.dumps(result), 1)

    @property
    def result(self) -> Result:
        if isinstance(self.stored, Result):
            return self.stored
        unpacked: Result = pickle.loads(zlib.decompress(self.stored))
        return unpacked

    def __str__(self) -> str:
        return str(self.job)


def everyone_in(recordings: Iterable[Recording]) -> list[Person]:
    """In order of content, so that the order of the inputs cannot matter."""
    people = (person for each in recordings for person in each.people)
    return sorted(people, key=lambda person: (person.content, person.recording))


def by_voice(people: Iterable[Person]) -> list[list[Person]]:
    groups: dict[int | str, list[Person]] = {}
    for person in people:
        groups.setdefault(person.group, []).append(person)
    return list(groups.values())


def with_people(recordings: Iterable[Recording], changed: Mapping[Person, Person]) -> list[Recording]:
    return [attrs.evolve(each, people=tuple(changed.get(p, p) for p in each.people)) for each in recordings]
