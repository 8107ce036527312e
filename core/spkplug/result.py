"""Who said what and when. Formats read a `Result` from a transcript, and write one out."""

import unicodedata
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import attrs

from spkplug.arrays import Seconds

if TYPE_CHECKING:
    from pyannote.core import Annotation


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, Unicode form, or `_` for a space."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


@attrs.frozen
class Word:
    """`speaker` is a speaker's id. `extra` holds the source's other fields, as JSON values."""

    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    speaker: str | None = None
    extra: Mapping[str, Any] = attrs.field(factory=dict)


@attrs.frozen
class Segment:
    """A turn or a cue. Times are None only in untimed text.

    `speaker` is a speaker's id. `text` is plain, without markup or speaker label. `extra` holds,
    as JSON values, what a format needs to write the cue back as it came, such as its styling.
    """

    start: Seconds | None
    end: Seconds | None
    speaker: str | None = None
    text: str = ""
    confidence: float | None = None
    words: tuple[Word, ...] = ()
    extra: Mapping[str, Any] = attrs.field(factory=dict)


@attrs.frozen
class Evidence:
    """Why a speaker may bear a name: words said at `start` in `recording`, or a voice `score`."""

    recording: str | None = None
    start: Seconds | None = None
    text: str | None = None
    score: float | None = None


@attrs.frozen
class Candidate:
    """A name that a speaker may bear, and the probability that it is theirs."""

    name: str
    confidence: float
    evidence: tuple[Evidence, ...] = ()


@attrs.frozen
class Speaker:
    """`id` is unique in one recording; `voice` is the same person's id across a run's recordings.

    `spelt_by_ear` marks a name that is known only from a recogniser's words.
    """

    id: str
    name: str | None = None
    confidence: float = 0.0
    source: Literal["voice", "text", "transcript", "learned", "correction"] | None = None
    voice: str | None = None
    evidence: tuple[Evidence, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    spelt_by_ear: bool = False

    @property
    def label(self) -> str:
        return self.name or self.id


@attrs.frozen
class Media:
    """The audio behind a result. `path` is absolute here, and relative to the result in a file."""

    path: str
    hash: str
    track: int = 0


@attrs.frozen
class Result:
    """One recording. Every id that a segment or word uses has its entry in `speakers`.

    `extra` holds, as JSON values, what a format needs to write the file back, such as its styles.
    `language` is an ISO 639-1 code, where the user, the file or a transcriber gave one.
    """

    recording: str
    segments: tuple[Segment, ...] = ()
    speakers: tuple[Speaker, ...] = ()
    duration: Seconds | None = None
    media: Media | None = None
    pipeline: Mapping[str, str] = attrs.field(factory=dict)
    extra: Mapping[str, Any] = attrs.field(factory=dict)
    language: str | None = None

    def labels(self) -> dict[str, str]:
        """Each speaker's name, or else their id, by id."""
        return {speaker.id: speaker.label for speaker in self.speakers}

    def turns(self) -> list[tuple[Seconds, Seconds, str]]:
        """The start, end and speaker id of each segment that has all three."""
        return [
            (segment.start, segment.end, segment.speaker)
            for segment in self.segments
            if segment.start is not None and segment.end is not None and segment.speaker is not None
        ]

    def to_annotation(self) -> "Annotation":
        from pyannote import core

        labels = self.labels()
        records = (
            (core.Segment(start, end), track, labels[speaker])
            for track, (start, end, speaker) in enumerate(self.turns())
            if end > start
        )
        return core.Annotation.from_records(records, uri=self.recording)
