"""What naming a voice does beyond its own result: enrol it, or rename a person in the library and archive."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from spkplug import (
    Components,
    Extractor,
    InputError,
    Registry,
    Result,
    Speaker,
    SpkplugError,
    UsageError,
    name_key,
)
from spkplug_edits.describing import counted
from spkplug_edits.history import Step
from spkplug_edits.records import Edit, Move, Name
from spkplug_edits.search import AnyPath, results_under
from spkplug_edits.stored import speakers_in
from spkplug_media.workers import Workers
from spkplug_outputs.manifest import Manifests
from spkplug_voices import journal
from spkplug_voices.clips import analyze_ahead, clip_prefix
from spkplug_voices.enrolling import MismatchError, enroll
from spkplug_voices.library import Library, Voices
from spkplug_voices.name_forms import compatible
from spkplug_voices.records import Clip
from spkplug_voices.renaming import rename

FROM_LIBRARY = ("voice", "learned", "correction")


@attrs.frozen
class Told:
    """`others` has the id of the same person in each other result that must follow."""

    changed: bool
    summary: str = ""
    others: Mapping[Path, str] = attrs.field(factory=dict)
    notices: Sequence[str] = ()


def open_library(voices: AnyPath | None, record: Edit, registry: Registry) -> Library | None:
    """Only an edit that gives a name needs it."""
    if voices is None or not (isinstance(record, Name) or isinstance(getattr(record, "to", None), str)):
        return None
    if (folder := Path(voices).expanduser()).exists() and not folder.is_dir():
        raise UsageError(f"--voices {folder}: not a folder.")
    return Library.scan(folder, registry)


def spelt(record: Edit, library: Library | None) -> Edit:
    """With the library's spelling of the name, unless that spelling is what the user is mending."""
    if library and isinstance(record, Name) and name_key(record.name) != name_key(record.voice.name or ""):
        return attrs.evolve(record, name=library.spelt(record.name))
    if library and isinstance(record, Move) and isinstance(record.to, str):
        return attrs.evolve(record, to=library.spelt(record.to))
    return record


def tell_library(
    path: Path, result: Result, record: Name, library: Library, id: str, everywhere: bool, registry: Registry
) -> Told:
    """`result` is from before the edit, and `id` is the step's. If enrolment fails, the edit still holds."""
    speaker = next(each for each in result.speakers if each.id == record.voice.id)
    old, new = speaker.name or "", record.name
    renaming = (
        everywhere and old and new and old != new and _is_one_person(old, new, result, library, registry)
    )
    others = _same_person_elsewhere(path, result, speaker) if renaming else {}
    elsewhere = f"Renamed them in {counted(len(others), 'other result')} too." if others else ""
    if renaming and _is_the_library_s(speaker, result, library):
        rename(library, old, new, id, result.pipeline.get("encoding"))
        if journal.has_entry(library.folder, id):
            hint = "If this voice is someone else, undo this and add --only-here."
            notices = [] if compatible(old, new) else [f"{old} is now {new} everywhere. {hint}"]
            return Told(True, f"Renamed them in the voice library. {elsewhere}".strip(), others, notices)
    try:
        done = enroll(result, speaker.id, new, library.folder, registry=registry, undo_id=id)
    except SpkplugError as error:
        cause = error.cause if isinstance(error, MismatchError) else error
        notice = f"The name holds in this result, but the voice was not enrolled. {cause}"
        return Told(journal.has_entry(library.folder, id), elsewhere, others, [notice])
    saved = f"Enrolled {counted(len(done.clips), 'clip')}." if done.clips else ""
    return Told(journal.has_entry(library.folder, id), f"{saved} {elsewhere}".strip(), others)


def analyze_enrolled(result: Result, voices: Path, registry: Registry) -> None:
    """The clips that edits have cut from this result, with which the next naming is compared."""
    if clips := [each.path for each in _cut_from(result, Library.scan(voices, registry))]:
        analyze_ahead(clips, _extractor_of(result, registry))


def revert(folder: Path, step: Step, result: Result, registry: Registry) -> list[str]:
    if not journal.has_entry(folder, step.id):
        return [f"{folder}: has no record of this edit, so the voice library was left as it is."]
    return journal.revert(Library.scan(folder, registry), step.id, result.pipeline.get("encoding"))


def _cut_from(result: Result, library: Library) -> list[Clip]:
    return [clip for clip in library.clips if clip.path.name.startswith(clip_prefix(result))]


def _extractor_of(result: Result, registry: Registry) -> Extractor:
    return Components(extractor=result.pipeline.get("extractor"), registry=registry).create_extractor()


def _is_the_library_s(speaker: Speaker, result: Result, library: Library) -> bool:
    """Whether the library's person of this name is this speaker. Words alone may have named a namesake."""
    names = {speaker.voice or "", *(name for clip in _cut_from(result, library) for name in clip.spans)}
    return speaker.source in FROM_LIBRARY or name_key(speaker.label) in map(name_key, names)


def _is_one_person(old: str, new: str, result: Result, library: Library, registry: Registry) -> bool:
    """Whether `new` is a better name for `old`, and not the name of somebody else who is known."""
    if name_key(old) == name_key(new):
        return True
    if name_key(new) not in library.names:
        return all(name_key(each.name or "") != name_key(new) for each in result.speakers)
    if not compatible(old, new):
        return False
    if name_key(old) not in library.names:
        return True
    extractor = _extractor_of(result, registry)
    voices = list(Voices.of(library.embed(extractor, Workers(), (old, new)), extractor).cast.values())
    return len(voices) == 2 and bool(extractor.compare(voices[:1], voices[1:])[0, 0] > 0)


def _same_person_elsewhere(path: Path, result: Result, speaker: Speaker) -> dict[Path, str]:
    """For a bare first name, that takes the library's word on both sides, or a link of the voices."""
    found = {}
    for other in results_under(Manifests().root_of(path)):
        with suppress(InputError):
            head = speakers_in(other)
            same_run = head.pipeline.get("linked") == result.pipeline.get("linked")
            for each in head.speakers if not other.samefile(path) else ():
                linked = same_run and each.voice and each.voice == speaker.voice
                known = each.source in FROM_LIBRARY and speaker.source in FROM_LIBRARY
                full = len(name_key(speaker.label).split()) > 1
                if name_key(each.name or "") == name_key(speaker.label) and (linked or known or full):
                    found[other] = each.id
    return found
