"""From each recording's own evidence to the speakers of the whole run."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import chain, count
from typing import Any

import attrs

from spkplug import Result, Speaker, SpkplugError, name_key
from spkplug_media.workers import Workers
from spkplug_run.naming import SURE, Person, pooled, verdict
from spkplug_run.recording import Listener, Recording
from spkplug_voices.linking import link
from spkplug_voices.name_forms import compatible

MANY = 50  # From this many recordings, light work on each is still worth several processes.


@attrs.define(eq=False)
class Appearance:
    """A person in a recording. `group` is equal for one voice, and `fit` is how sure that is.

    `speaker` holds their best name, not yet gated by confidence.
    """

    recording: Recording
    person: Person
    speaker: Speaker
    group: Hashable
    fit: float = 1.0


def decide(recordings: Sequence[Recording], listener: Listener, workers: Workers) -> list[list[Appearance]]:
    """For each recording, who appears in it."""
    casts = [
        [Appearance(each, person, Speaker(person.id), person.enrolled_as or person) for person in each.people]
        for each in recordings
    ]
    # In order of content, so that the order of the inputs cannot matter.
    everyone = sorted(
        (each for cast in casts for each in cast),
        key=lambda each: (each.person.content, each.person.recording),
    )
    # Those whom the user enrolled need no links, but a correction should reach all of its voice.
    strangers = [e for e in everyone if e.person.voice and (e.person.corrected or not e.person.enrolled_as)]
    if listener.extractor and len(recordings) > 1:
        numbers = {recording.job: number for number, recording in enumerate(recordings)}
        voices = [each.person.voice for each in strangers if each.person.voice]
        owners = [numbers[each.recording.job] for each in strangers]
        links = link(voices, owners, listener.extractor, [each.person.called for each in strangers])
        for each, group, fit in zip(strangers, links.groups.tolist(), links.fits.tolist(), strict=True):
            each.group, each.fit = group, fit
        for members in by_voice(strangers):
            _share_matches(members)
    _name(everyone, listener.cast)
    # A name from elsewhere is no longer free for the others, and "thanks, Ada" now says who is not Ada.
    changed = [cast for cast in casts if _worth_rereading(cast)]
    tasks = [
        (attrs.evolve(cast[0].recording, people=tuple(each.person for each in cast)), _settled(cast))
        for cast in changed
    ]
    reread = workers.map(listener.reread, tasks, "Naming", heavy=len(tasks) >= MANY)
    for cast, people in zip(changed, reread, strict=True):
        for each, person in zip(cast, () if isinstance(people, SpkplugError) else people, strict=False):
            each.person = person
    if changed:
        _name(everyone, listener.cast)
    return casts


def by_voice(appearances: Sequence[Appearance]) -> list[list[Appearance]]:
    groups = defaultdict(list)
    for each in appearances:
        groups[each.group].append(each)
    return list(groups.values())


def finished(
    result: Result, cast: Sequence[Appearance], threshold: float, numbers: dict[Hashable, int]
) -> Result:
    """With names that reach `threshold`, and run-wide ids. `numbers` fills with each stranger's number."""
    ids: dict[str | None, str | None] = {None: None}
    speakers: dict[str, Speaker] = {}
    kept = {each.person.id for each in cast if each.person.keeps_id}
    for each in cast:
        person, speaker = each.person, each.speaker
        if speaker.name and speaker.confidence < threshold:
            speaker = Speaker(person.id, candidates=speaker.candidates)
        least = min(threshold, SURE)
        matches = (c.name for c in (*person.matched, *person.recalled) if c.confidence >= least)
        voice = next((name for name in matches if name_key(name) == name_key(speaker.name or "")), None)
        if not voice and (person.voice or not person.keeps_id):
            voice = f"unknown_{numbers.setdefault(each.group, len(numbers) + 1)}"
        id = voice if voice and not person.keeps_id else person.id
        if person.id_names and not speaker.name:
            spare = chain([voice] if voice else [], (f"unnamed_{number}" for number in count(1)))
            id = next(each for each in spare if each not in kept and each not in speakers)
        ids[person.id] = id
        if id not in speakers or speaker.confidence > speakers[id].confidence:
            speakers[id] = attrs.evolve(speaker, id=id, voice=voice)
    segments = result.segments
    if any(old != new for old, new in ids.items()):
        segments = tuple(
            attrs.evolve(
                each,
                speaker=ids[each.speaker],
                words=tuple(attrs.evolve(word, speaker=ids[word.speaker]) for word in each.words),
            )
            for each in segments
        )
    return attrs.evolve(result, segments=segments, speakers=tuple(speakers.values()))


def _share_matches(members: Sequence[Appearance]) -> None:
    """A sure match to the library in one recording holds for the same voice where the labeler missed it."""
    for kind in ("matched", "recalled"):
        sure = [
            (match.confidence * each.fit, match)
            for each in members
            for match in getattr(each.person, kind)
            if match.confidence >= SURE and (each.person.enrolled_as or kind == "recalled")
        ]
        if len({match.name for _, match in sure}) == 1:
            confidence, match = max(sure, key=lambda pair: pair[0])
            for each in members:
                own = [*getattr(each.person, kind), attrs.evolve(match, confidence=confidence * each.fit)]
                best: Any = {kind: tuple(sorted(own, key=lambda candidate: -candidate.confidence))}
                each.person = attrs.evolve(each.person, **best)


def _name(everyone: Sequence[Appearance], cast: Sequence[str]) -> None:
    allowed = {name_key(name) for name in cast}
    for group in by_voice(everyone):
        # Those whom the user enrolled need no help from each other.
        for members in [[each] for each in group] if isinstance(group[0].group, str) else [group]:
            # Against the member who fits best, or the one link of a pair would count twice.
            best = max(each.fit for each in members)
            shared = pooled([each.person for each in members], [each.fit / best for each in members])
            by_correction = any(each.person.corrected for each in members)
            shared = [c for c in shared if by_correction or not allowed or name_key(c.name) in allowed]
            for each in members:
                each.speaker = verdict(each.person, shared, each.fit, each.fit / best, by_correction)


def _settled(cast: Sequence[Appearance]) -> Mapping[str, str]:
    return {each.person.id: each.speaker.name for each in cast if each.speaker.name and _from_elsewhere(each)}


def _from_elsewhere(each: Appearance) -> bool:
    person, name = each.person, each.speaker.name
    said_here = any(c.confidence >= SURE and compatible(c.name, name or "") for c in person.said)
    return bool(name) and each.speaker.confidence >= SURE and not (person.settled_name or said_here)


def _worth_rereading(cast: Sequence[Appearance]) -> bool:
    unsettled = [each for each in cast if not each.person.settled_name]
    return 0 < len(_settled(cast)) < len(unsettled) and cast[0].recording.has_words
