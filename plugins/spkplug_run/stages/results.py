"""Turn named recordings into results: apply the confidence threshold, and give voices run-wide ids."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from itertools import chain, count

import attrs

from spkplug import Result, Speaker, name_key
from spkplug_run.records import SURE, Person, Recording
from spkplug_run.setup import Setup
from spkplug_voices.name_forms import LIKELY


def results_of(recordings: Sequence[Recording], setup: Setup) -> Iterator[Result]:
    """One at a time. `pipeline["linked"]` is equal in results whose `voice` ids mean the same people."""
    numbers = _voice_numbers(recordings)
    contents = sorted({person.content for each in recordings for person in each.people})
    own = {"spkplug": _version(), "linked": hashlib.sha256(" ".join(contents).encode()).hexdigest()[:12]}
    if setup.settings.encoding:  # `enroll` needs it to rewrite corrections.csv.
        own["encoding"] = setup.settings.encoding
    for each in recordings:
        result = _result(each, setup.settings.min_confidence, numbers)
        keeps_voices = not each.job.media and any(speaker.voice for speaker in result.speakers)
        stamp = {key: value for key, value in own.items() if key != "linked" or not keeps_voices}
        yield attrs.evolve(result, pipeline={**stamp, **result.pipeline, **stamp})


@cache
def _version() -> str:
    return version("spkplug")


def _voice_numbers(recordings: Sequence[Recording]) -> dict[int | str, int]:
    """By group. Named voices take a number too, so that a name alone renumbers nobody else."""
    numbers: dict[int | str, int] = {}
    highest = 0
    for recording in recordings:
        for person in sorted(recording.people, key=_own_number):
            if (person.voice or not person.keeps_id) and person.group not in numbers:
                highest = numbers[person.group] = max(highest + 1, _own_number(person))
    return numbers


def _own_number(person: Person) -> int:
    return 0 if person.keeps_id else int(person.id.removeprefix("unknown_"))


def _result(recording: Recording, threshold: float, numbers: dict[int | str, int]) -> Result:
    ids: dict[str | None, str | None] = {None: None}
    speakers: dict[str, Speaker] = {}
    kept = {each.id for each in recording.people if each.keeps_id}
    result = recording.result
    # With no audio to link anew, the `voice` ids of an earlier result that is the input still hold.
    earlier = {each.id: each for each in result.speakers if each.voice and not recording.job.media}
    for person in recording.people:
        speaker = person.speaker
        if speaker.name and speaker.confidence < threshold:
            speaker = Speaker(person.id, candidates=speaker.candidates)
        voice = _library_name(person, speaker, min(max(threshold, LIKELY), SURE))
        if not voice and (person.voice or not person.keeps_id):
            voice = f"unknown_{numbers[person.group]}"
        if before := earlier.get(person.id):
            voice = speaker.name if before.voice == before.name else before.voice
        id = voice if voice and not person.keeps_id else person.id
        if person.id_is_name and not speaker.name:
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


def _library_name(person: Person, speaker: Speaker, least: float) -> str | None:
    """Their name, if their voice matches the library's voice of that name."""
    matches = (each.name for each in (*person.matched, *person.recalled) if each.confidence >= least)
    return next((name for name in matches if name_key(name) == name_key(speaker.name or "")), None)
