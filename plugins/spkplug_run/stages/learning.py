"""Learn: with `--learn`, keep the voices that words have named beyond doubt."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from spkplug import Candidate, Extractor, SpkplugError, Voiceprint, name_key
from spkplug_media.workers import Workers
from spkplug_run.records import Person, Recording, by_voice, everyone_in
from spkplug_run.setup import Setup
from spkplug_run.stages.naming import stated_name
from spkplug_run.stages.spelling import cast_spellings
from spkplug_voices.clips import CLIPS, analyze_ahead, changing, clean_clips, evidence_file, save
from spkplug_voices.library import LEARNED, Library
from spkplug_voices.linking import alike
from spkplug_voices.name_forms import LIKELY, name_words
from spkplug_voices.neighbours import likely_pairs
from spkplug_voices.records import Spelling
from spkplug_voices.renaming import respell

log = logging.getLogger("spkplug")

BEYOND_DOUBT = 0.99
LEAST_SPEECH = 4.0  # Seconds. Less makes a voiceprint that would name strangers.
RECORDINGS = 2  # Clips from two rooms describe the voice more than the room.
TITLES = frozenset(["mr", "mrs", "ms", "miss", "dr", "prof", "sir", "senator", "president", "the"])


def learn(
    recordings: Sequence[Recording], library: Library, setup: Setup, workers: Workers
) -> dict[str, list[Path]]:
    """Save clips of each newly named voice, and return them by name."""
    extractor, known = setup.extractor, setup.voices
    if setup.is_fallback:
        log.warning("Nothing is learned with the fallback extractor.")
    if setup.is_fallback or not extractor:
        return {}
    for old, new in cast_spellings(recordings).items():
        respell(library, old, new, setup.settings.encoding)
        if new != old:
            log.info(f"The learned {old} is now {new}, as the cast spells it.")
            library = Library.scan(library.folder, setup.components.registry)
    homes = {person: each for each in recordings if each.job.media_files for person in each.people}
    claims = defaultdict(list)
    for group in by_voice(each for each in everyone_in(recordings) if each in homes):
        if donors := _donors(group):
            claims[name_key(donors[0].speaker.label)].append(donors)
    names, chosen = library.names, []
    for key, rivals in sorted(claims.items()):
        rivals.sort(key=lambda donors: -_voice(donors, extractor).seconds)
        voice, *others = (_voice(donors, extractor) for donors in rivals)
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
            chosen.append(rivals[0])
            continue
        log.warning(f"Did not learn {name}: {reason}. `spkplug enroll` settles it.")
    chosen = _with_distinct_voices(chosen, extractor)
    tasks = [[(homes[each], each.id) for each in donors] for donors in chosen]
    outcomes = workers.map(partial(_cut, extractor), tasks, "Cutting clips", heavy=len(tasks) > 8)
    saved = {}
    for donors, clips in zip(chosen, outcomes, strict=True):
        speaker = min((each.speaker for each in donors), key=lambda speaker: speaker.confidence)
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
            saved[speaker.label] = save(folder, clips, evidence_file(why, _spelling(donors)))
        analyze_ahead(saved[speaker.label], extractor)
        log.info(f"Learned {speaker.label} ({speaker.confidence:.3f}): {len(clips)} clips in {folder}")
    return saved


def _with_distinct_voices(chosen: list[list[Person]], extractor: Extractor) -> list[list[Person]]:
    """One voice under two names means that a label is wrong, as with subtitles over a commentary track."""
    voices = [_voice(donors, extractor) for donors in chosen]
    pairs = likely_pairs(voices, range(len(voices)), extractor, alike(len(voices)))
    doubles = {one: other for _, first, second in pairs for one, other in ((first, second), (second, first))}
    for one, other in sorted(doubles.items()):
        name, rival = chosen[one][0].speaker.label, chosen[other][0].speaker.label
        log.warning(f"Did not learn {name}: {rival} has the same voice. `spkplug enroll` settles it.")
    return [donors for at, donors in enumerate(chosen) if at not in doubles]


def _donors(group: Sequence[Person]) -> list[Person]:
    """The appearances of one voice to cut clips from. Those where the name was said come first."""
    matches = [match for each in group for match in (*each.matched, *each.recalled)]
    if any(each.speaker.source == "correction" for each in group) or any(
        match.confidence >= LIKELY for match in matches
    ):
        return []
    sure = [
        each
        for each in group
        if each.speaker.source in ("text", "transcript")
        and each.speaker.confidence >= BEYOND_DOUBT
        and _is_full(each.speaker.label)
        and each.voice
        and each.voice.seconds >= LEAST_SPEECH
    ]
    if len({name_key(each.speaker.label) for each in sure}) > 1:
        return []
    sure.sort(key=lambda each: (-_own_confidence(each), -each.fit, each.content))
    return sure[:RECORDINGS]


def _spelling(donors: Sequence[Person]) -> Spelling:
    if any(each.context.cast and each.context.allows(each.speaker.label) for each in donors):
        return "user"
    return "ear" if all(each.speaker.spelt_by_ear for each in donors) else "text"


def _own_confidence(each: Person) -> float:
    said = (hint.confidence for hint in each.said if hint.name == each.speaker.name)
    return 1.0 if stated_name(each) else max(said, default=0.0)


def _is_full(name: str) -> bool:
    """Neither "Ada", "Ada L." nor "Dr. Lovelace" is."""
    words = [word.strip(".,") for word in name_words(name)]
    return sum(len(word) > 1 and word not in TITLES for word in words) > 1


def _voice(donors: Sequence[Person], extractor: Extractor) -> Voiceprint:
    return extractor.pool([each.voice for each in donors if each.voice])


def _cut(extractor: Extractor, sources: list[tuple[Recording, str]], threads: int) -> dict[str, bytes]:
    each = CLIPS // len(sources)
    return {
        k: v for found, id in sources for k, v in clean_clips(found.result, {id}, extractor, each).items()
    }
