"""Give each recording a place of its own in the output folder, in this run and beside earlier ones."""

import itertools
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from spkplug import InputError, Result
from spkplug_media.folders import folded, in_real_folder, is_media, stems_of
from spkplug_media.store import content_hash
from spkplug_outputs.manifest import Manifests, Origin
from spkplug_outputs.outputs import Outputs
from spkplug_run.earlier import EarlierResults, recorded_origin
from spkplug_run.records import Job

log = logging.getLogger("spkplug")


def placed_apart(jobs: list[Job]) -> list[Job]:
    """Jobs that would share a destination keep as much of their own paths as tells them apart."""
    sharing = defaultdict(list)
    for job in jobs:
        sharing[folded(str(job.place))].append(job)
    places = {}
    for rivals in (group for group in sharing.values() if len(group) > 1):
        folders = [job.path.parent.resolve() for job in rivals]
        common = os.path.commonpath([folder.relative_to(folder.anchor) for folder in folders])
        counts = Counter(folders)
        for job, folder in zip(rivals, folders, strict=True):
            apart = folder.relative_to(Path(folder.anchor, common)) if len(counts) > 1 else job.place.parent
            places[job] = apart / (job.path.name if counts[folder] > 1 else job.path.stem)
    return [attrs.evolve(job, place=places.get(job, job.place)) for job in jobs]


def beside_earlier_results(jobs: Sequence[Job], earlier: EarlierResults) -> Iterator[Job]:
    """A job whose place holds another recording's result keeps as much of its path as tells them apart.

    One file of a folder that was run before keeps its result among the folder's.
    """
    outputs, cache, taken = earlier.outputs, earlier.cache, {folded(str(job.place)) for job in jobs}
    for job in jobs:
        own = earlier.places_of(in_real_folder(job.path))
        for place in own if job.place not in own else ():
            if place.parts[-len(job.place.parts) :] == job.place.parts and folded(str(place)) not in taken:
                job = attrs.evolve(job, place=place)
                taken.add(folded(str(place)))
        if outputs.path and not outputs.is_file and (rival := _rival(job, job.place, outputs, cache)):
            places = (each for each in _longer_places(job, rival) if folded(str(each)) not in taken)
            place = next(each for each in places if not _rival(job, each, outputs, cache))
            taken.add(folded(str(place)))
            if not _written(place, outputs):
                held, free = outputs.base(job.place), outputs.base(place)
                log.warning(f"{job}: {held} is the result of {rival.path}, so this one goes to {free}.")
            job = attrs.evolve(job, place=place)
        yield job


def origin_of(job: Job, result: Result | None, manifests: Manifests, cache: bool) -> Origin | None:
    """The file that a job's recording is in. An earlier result as the input stands for its own origin."""
    if job.media and not job.media_files:
        return None
    if result and result.media and job.media:
        return Origin.of(result.media.path, result.media.hash)
    with suppress(InputError):
        return recorded_origin(job.path, manifests) or Origin.of(job.path, content_hash(job.path, cache))
    return None


def _rival(job: Job, place: Path, outputs: Outputs, cache: bool) -> Origin | None:
    """The other recording whose result is there. A file may change, or move, and stay the same recording."""
    origins = (recorded_origin(each, outputs.manifests) for each in _written(place, outputs))
    for earlier in filter(None, origins):
        if _is_same_file(earlier.path, in_real_folder(job.path)):
            continue
        own = origin_of(job, None, outputs.manifests, cache)
        if own and own.content != earlier.content and not _is_same_file(earlier.path, own.path):
            return earlier
    return None


def _is_same_file(earlier: Path, path: Path) -> bool:
    """Or its transcript, its media, or the export in another format that has replaced it."""
    if folded(str(earlier.parent)) != folded(str(path.parent)):
        return False
    are_two = is_media(earlier) and is_media(path) and earlier.exists() and path.exists()
    return earlier.samefile(path) if are_two else not {*stems_of(earlier)}.isdisjoint(stems_of(path))


def _written(place: Path, outputs: Outputs) -> list[Path]:
    """In any format, since files that share a stem are taken for one result."""
    formats = outputs.registry.of_kind("format").values()
    paths = (Path(f"{outputs.base(place)}{each.suffixes[0]}") for each in formats if each.suffixes)
    return [path for path in paths if outputs.manifests.lists(path) and path.exists()]


def _longer_places(job: Job, rival: Origin) -> Iterator[Path]:
    folder = job.path.parent.resolve()
    if folder == rival.path.parent:
        yield job.place.with_name(job.path.name)
    for depth in range(len(job.place.parts), len(folder.parts)):
        yield Path(*folder.parts[-depth:], job.place.name)
    yield from (job.place.with_name(f"{job.place.name}-{number}") for number in itertools.count(2))
