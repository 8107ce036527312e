"""`--learn`: keep the voices that words have named beyond doubt. A guess must not harden into fact."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from spkplug import Candidate, Extractor, SpkplugError, Voiceprint, name_key
from spkplug_media.workers import Workers
from spkplug_run.people import Appearance, by_voice
from spkplug_run.recording import Recording
from spkplug_voices.clips import CLIPS, changing, clean_clips, save
from spkplug_voices.library import LEARNED, Library, Voices
from spkplug_voices.linking import alike
from spkplug_voices.name_forms import LIKELY, name_words

log = logging.getLogger("spkplug")

BEYOND_DOUBT = 0.99
LEAST_SPEECH = 4.0  # Seconds. Less makes a voiceprint that would name strangers.
RECORDINGS = 2  # Clips from two rooms describe the voice more than the room.
TITLES = frozenset(["mr", "mrs", "ms", "miss", "dr", "prof", "sir", "senator", "president", "the"])


def learn(
    everyone: Sequence[Appearance], library: Library, known: Voices, extractor: Extractor, workers: Workers
) -> dict[str, list[Path]]:
    """Save clips of each newly named voice, and return them by name. `known` is the whole library."""
    claims = defaultdict(list)
    for group in by_voice(everyone):
        if teachers := _teachers(group):
            claims[name_key(teachers[0].speaker.label)].append(teachers)
    names, lessons = library.names, []
    for key, rivals in sorted(claims.items()):
        rivals.sort(key=lambda teachers: -_voice(teachers, extractor).seconds)
        voice, *others = (_voice(teachers, extractor) for teachers in rivals)
        name = rivals[0][0].speaker.label
        if key in names:
            reason = "the library has that name, with another voice"
        elif others and extractor.compare([voice], others).min() < 0:
            reason = "two different voices have that name"
        elif known.cast and extractor.compare([voice], list(known.cast.values())).max() > alike(
            len(known.cast)
        ):
            reason = "the voice sounds like someone in the library"
        else:
            lessons.append(rivals[0])
            continue
        log.warning(f"Did not learn {name}: {reason}. `spkplug enroll` settles it.")
    tasks = [[(each.recording, each.person.id) for each in teachers] for teachers in lessons]
    outcomes = workers.map(partial(_cut, extractor), tasks, "Cutting clips", heavy=len(tasks) > 8)
    saved = {}
    for teachers, clips in zip(lessons, outcomes, strict=True):
        speaker = min((each.speaker for each in teachers), key=lambda speaker: speaker.confidence)
        try:
            if isinstance(clips, SpkplugError):
                raise clips
            if not clips:
                raise SpkplugError("they never talk alone for long enough.")
            folder = library.folder_of(speaker.label) / LEARNED
        except SpkplugError as error:
            log.warning(f"Did not learn {speaker.label}: {error}")
            continue
        with changing(library.folder):
            why = Candidate(speaker.label, speaker.confidence, speaker.evidence)
            saved[speaker.label] = save(folder, clips, extractor, why)
        log.info(f"Learned {speaker.label} ({speaker.confidence:.3f}): {len(clips)} clips in {folder}")
    return saved


def _teachers(group: Sequence[Appearance]) -> list[Appearance]:
    """The appearances of one voice to cut clips from: first of all, where the name was said."""
    people = [each.person for each in group]
    matches = [match for each in people for match in (*each.matched, *each.recalled)]
    if any(each.corrected for each in people) or any(match.confidence >= LIKELY for match in matches):
        return []
    sure = [
        each
        for each in group
        if each.speaker.source in ("text", "transcript")
        and each.speaker.confidence >= BEYOND_DOUBT
        and _is_full(each.speaker.label)
        and each.person.voice
        and each.person.voice.seconds >= LEAST_SPEECH
    ]
    if len({name_key(each.speaker.label) for each in sure}) > 1:
        return []
    sure.sort(key=lambda each: (-_own_confidence(each), -each.fit, each.person.content))
    return sure[:RECORDINGS]


def _own_confidence(each: Appearance) -> float:
    said = (hint.confidence for hint in each.person.said if hint.name == each.speaker.name)
    return 1.0 if each.person.given else max(said, default=0.0)


def _is_full(name: str) -> bool:
    """Neither "Ada", "Ada L." nor "Dr. Lovelace" is."""
    words = [word.strip(".,") for word in name_words(name)]
    return sum(len(word) > 1 and word not in TITLES for word in words) > 1


def _voice(teachers: Sequence[Appearance], extractor: Extractor) -> Voiceprint:
    return extractor.pool([each.person.voice for each in teachers if each.person.voice])


def _cut(extractor: Extractor, sources: list[tuple[Recording, str]], threads: int) -> dict[str, bytes]:
    each = CLIPS // len(sources)
    return {
        k: v for found, id in sources for k, v in clean_clips(found.result, {id}, extractor, each).items()
    }
