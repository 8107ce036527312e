"""Check a library's voices against the names that its files give them."""

import logging
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from spkplug import Extractor, Floats, Seconds, UsageError, Voiceprint, name_key
from spkplug_voices.layout import VOICES, is_cut, is_full_name
from spkplug_voices.linking import MIN_RELIABLE_SECONDS, OTHER_VOICE_LLR, alike
from spkplug_voices.neighbours import likely_pairs
from spkplug_voices.records import Sample

log = logging.getLogger("spkplug")

ENOUGH_SPEECH: Seconds = 2.0
COMPARED = 20

Parts = dict[str, list[Voiceprint]]


def joined(samples: Sequence[Sample], extractor: Extractor) -> list[Sample]:
    """The clips "Ada 1" and "Ada (2)" become Ada's, if they have one voice."""
    voices, variants = defaultdict(list), defaultdict(set)
    for each in samples:
        voices[each.name].append(each.voice)
        if each.clip.base:
            variants[each.clip.base].add(each.name)
    names = {}
    for base, own in variants.items():
        pooled = {name: extractor.pool(voices[name]) for name in (base, *sorted(own)) if name in voices}
        first, *others = pooled
        for name in others:
            if (score := extractor.compare([pooled[first]], [pooled[name]])[0, 0]) > alike(1):
                names[first] = names[name] = base
            elif score > OTHER_VOICE_LLR:
                log.warning(
                    f"{first} and {name} count as two people. If they are one, put both in one folder."
                )
    return [each._replace(name=names.get(each.name, each.name)) for each in samples]


def check_level(folder: Path, samples: Sequence[Sample], extractor: Extractor) -> None:
    """Raise if the folder is above the library, or is one person's folder inside it."""
    people: Parts = defaultdict(list)
    folders: dict[str, Parts] = defaultdict(lambda: defaultdict(list))
    for each in (each for each in samples if each.clip.spans.get(each.name) is None):
        people[each.name].append(each.voice)
        top, *rest = each.clip.path.relative_to(folder).with_suffix("").parts
        if rest and not (each.clip.learned or is_cut(rest[0])):
            folders[top][rest[0]].append(each.voice)
    for top, inside in folders.items():
        # One person's poor clips can score as low as two people do, so the names must help to decide.
        are_full = all(map(is_full_name, inside))
        are_named = are_full or all(each.isalpha() and (folder / top / each).is_dir() for each in inside)
        could_be_people = len(inside) > 1 and (len(people) == 1 or are_full)
        if could_be_people and _are_several(_scores(inside, extractor), 0 if are_named else OTHER_VOICE_LLR):
            one, other, *_ = inside
            raise too_high(folder, folder / top, f"though {one} and {other} in it are different voices")
    if people and _is_a_person_s(folder.resolve(), people, extractor):
        raise too_low(folder, next(iter(people)))


def too_high(folder: Path, inner: Path, why: str) -> UsageError:
    return UsageError(
        f"--voices {folder}: all of {inner} would be one person, {why}. Give --voices {inner}, "
        f"or give each person a folder of their own in {folder}."
    )


def too_low(folder: Path, name: str) -> UsageError:
    return UsageError(
        f'--voices {folder}: somebody would be called "{name}". If this is one person\'s folder, give the '
        "folder that holds it. Otherwise put each clip in a folder that has its person's name."
    )


def review(samples: Sequence[Sample], extractor: Extractor) -> None:
    """Say which clips will name people badly."""
    seconds: dict[str, Seconds] = defaultdict(float)
    for each in samples:
        seconds[each.name] += each.voice.seconds
    for name in (name for name in seconds if seconds[name] < ENOUGH_SPEECH):
        log.warning(f"{name}: {seconds[name]:.1f} s of speech is too short to be sure of. Add 5 s or more.")
    for one, other in _misfiled(samples, extractor):
        log.warning(
            f"{one.name}: {one.clip} and {other.clip} sound like different people, who would both get this "
            "name. If one is someone else, move it to that person's folder."
        )
    numbers = {name: number for number, name in enumerate(seconds)}
    voices, owners = [each.voice for each in samples], [numbers[each.name] for each in samples]
    pairs = sorted(likely_pairs(voices, owners, extractor, alike(len(samples))))
    for one, other in {
        frozenset((owners[i], owners[j])): (samples[i], samples[j]) for _, i, j in pairs
    }.values():
        log.warning(
            f"{one.name} in {one.clip} sounds like {other.name} in {other.clip}. "
            "If they are one person, put both clips in one folder with that person's name."
        )


def _misfiled(samples: Sequence[Sample], extractor: Extractor) -> Iterator[tuple[Sample, Sample]]:
    """Each person's least alike clips, if they differ. Short clips of one voice score as low as two do."""
    people = defaultdict(list)
    for each in samples:
        if each.voice.seconds >= MIN_RELIABLE_SECONDS and not each.clip.learned:
            people[each.name].append(each)
    for own in (own for own in people.values() if len(own) > 1):
        voices = [each.voice for each in own]
        scores = np.where(np.eye(len(own)), np.inf, extractor.compare(voices, voices))
        # Among many pairs one is low by chance.
        if scores.min() < max(-math.log(math.comb(len(own), 2)), OTHER_VOICE_LLR):
            one, other = sorted(divmod(int(scores.argmin()), len(own)))
            yield own[one], own[other]


def _is_a_person_s(folder: Path, people: Parts, extractor: Extractor) -> bool:
    """It is named like a person, and its clips are only numbered, or have one voice and other names."""
    words = {*name_key(folder.name).split()}
    if not (is_full_name(folder.name) or name_key(folder.parent.name) == VOICES):
        return False
    if all(map(str.isdigit, people)):
        return True
    if len(people) > 1:
        return bool(np.nanmedian(_scores(people, extractor)) > alike(1))
    (name,) = people
    return name[0].islower() and words.isdisjoint(re.split(r"\W", name_key(name)))


def _scores(parts: Parts, extractor: Extractor) -> Floats:
    """[parts, parts], without the diagonal. The first few are enough to tell."""
    voices = [extractor.pool(each) for each in islice(parts.values(), COMPARED)]
    return np.where(np.eye(len(voices)), np.nan, extractor.compare(voices, voices))


def _are_several(scores: Floats, below: float) -> bool:
    """Most parts match no other. One stray clip among a person's own does not count."""
    return bool(np.nanmedian(scores) < below and np.median(np.nanmax(scores, axis=1)) < alike(1))
