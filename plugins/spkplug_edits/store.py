"""Edit a stored result: under a lock, with the files that were written with it, and with undo."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import attrs

from spkplug import InputError, Registry, Result, SpkplugError, default_registry
from spkplug.files import writing
from spkplug_edits import people
from spkplug_edits.applying import apply, edited, replay
from spkplug_edits.describing import checked, summary_of
from spkplug_edits.draft import Draft
from spkplug_edits.history import Step, edits_of, state_of, unedited, without_history
from spkplug_edits.records import Edit, Move, Name, Voice
from spkplug_edits.search import AnyPath, results_under
from spkplug_edits.stored import load, remember
from spkplug_edits.teaching import taught
from spkplug_outputs.manifest import Manifests
from spkplug_outputs.rewriting import rewrite, rewrite_index

LOCK, INDEX_LOCK = ".spkplug-lock", ".spkplug-index-lock"


@attrs.frozen
class Change:
    """What an edit or an undo did. `followed` indexes `result.segments`; `written` has the JSON results."""

    result: Result
    summary: str
    followed: Sequence[int] = ()
    written: Sequence[Path] = ()
    notices: Sequence[str] = ()


@contextmanager
def locked(path: Path, lock_file: Path | None = None) -> Iterator[None]:
    """One writer at a time in a result's folder. Nobody holds two of these, so writers cannot deadlock."""
    from filelock import FileLock

    if not path.is_file():
        raise InputError(f"{path}: no such file. Give the JSON that `spkplug run -o` wrote.")
    lock = FileLock(lock_file or path.resolve().with_name(LOCK))
    with writing(path):
        lock.acquire(poll_interval=0.01)
    try:
        yield
    finally:
        lock.release()


def edit(
    path: AnyPath,
    record: Edit,
    *,
    voices: AnyPath | None = None,
    everywhere: bool = True,
    also: Mapping[Path, str] | None = None,
    index: bool = True,
    registry: Registry | None = None,
) -> Change:
    """Apply an edit to the JSON result at `path`, and rewrite the files that were written with it.

    voices      a `Name` also enrols the voice in this library, or renames a person in it and in the archive
    everywhere  False says that a renamed voice is someone else, so the person who had the name stays
    also        a `Name` goes to these speaker ids of other results too, as part of the same undo
    index       False leaves the folder's index page to `write_index`
    """
    path, registry = Path(path), registry or default_registry()
    others: dict[Path, str] = {}
    with locked(path):
        before = load(path)
        edits_of(before)  # A damaged history is refused before anything changes.
        library = people.open_library(voices, record, registry)
        record = checked(before, people.spelt(record, library))
        notices: list[str] = []
        if isinstance(record, Move):
            record, notices = taught(before, record, registry, Manifests().command_of(path) or ())
        after = edited(before, record)
        followed = _followed(before, after) if isinstance(record, Move) else []
        step = Step(record, summary_of(before, record, len(followed)))
        if isinstance(record, Name):
            others = {Path(each): id for each, id in (also or {}).items() if not path.samefile(each)}
            if library:
                done = people.tell_library(path, before, record, library, step.id, everywhere, registry)
                others |= done.others
                notices += done.notices
                changed = _relative(library.folder, path) if done.changed else ""
                step = attrs.evolve(step, summary=f"{step.summary} {done.summary}".strip(), voices=changed)
        archive = Path(os.path.commonpath([each.resolve().parent for each in (path, *others)]))
        step = attrs.evolve(step, archive=_relative(archive, path) if others else "")
        after = apply(before, [step])
        notices += rewrite(path, after, registry, index=False)
        remember(path, after)
    written = [path]
    for other, id in others.items():
        try:
            notices += _name_in(other, id, step, library.folder if library else None, archive, registry)
            written.append(other)
        except SpkplugError as error:
            notices.append(f"{other} was not updated: {error}")
    notices += write_index(path, registry) if index else []
    return Change(after, step.summary, followed, written, notices)


def undo(path: AnyPath, *, index: bool = True, registry: Registry | None = None) -> Change:
    """Take back a result's last edit, with the lines that followed it and what it changed elsewhere."""
    path, registry = Path(path), registry or default_registry()
    with locked(path):
        before = load(path)
        if not (steps := edits_of(before)):
            raise InputError(f"{path}: has no edit to undo.")
        step = steps[-1]
        library = path.resolve().parent / step.voices
        notices = people.revert(library, step, before, registry) if step.voices else []
        after = _without(before, step)
        notices += rewrite(path, after, registry, index=False)
        remember(path, after)
    written = [path]
    archive = Path(os.path.normpath(path.resolve().parent / step.archive))
    for other in results_under(archive) if step.archive and archive.is_dir() else ():
        try:
            if f'"{step.id}"'.encode() in other.read_bytes():
                with locked(other):
                    notices += rewrite(other, _without(load(other), step), registry, index=False)
                written.append(other)
        except (SpkplugError, OSError) as error:
            notices.append(f"{other} was not updated: {error}")
    notices += write_index(path, registry) if index else []
    return Change(after, f"Undone: {step.summary}", (), written, notices)


def write_index(path: AnyPath, registry: Registry | None = None) -> list[str]:
    """Bring the index page that lists this result up to date, if there is one. Returns notices."""
    # A large archive's index is slow, and edits must not wait for it.
    with locked(path := Path(path), Manifests().root_of(path) / INDEX_LOCK):
        return rewrite_index(path, registry or default_registry())


def _name_in(
    path: Path, id: str, origin: Step, library: Path | None, archive: Path, registry: Registry
) -> list[str]:
    """The same step in another result of the archive."""
    assert isinstance(origin.edit, Name)
    with locked(path):
        result = load(path)
        record = checked(result, Name(Voice.of(result, id), origin.edit.name))
        voices = _relative(library, path) if library and origin.voices else ""
        step = Step(record, origin.summary, origin.id, voices, _relative(archive, path))
        return rewrite(path, apply(result, [step]), registry, index=False)


def _without(result: Result, undone: Step) -> Result:
    steps = edits_of(result)
    base, kept = unedited(result), [step for step in steps if step.id != undone.id]
    after = replay(base, kept)[0]
    record = next((step.edit for step in steps if step.id == undone.id), None)
    if undone.voices and isinstance(record, Name) and undone.id == steps[-1].id:
        # If a run has since taken the name from the library, the unedited result has it too.
        id, earlier = Draft(after).speaker(record.voice), record.voice.name
        if id and next(each.name for each in after.speakers if each.id == id) != earlier:
            forgotten = replay(base, [Step(Name(record.voice, earlier or ""))])[0]
            return replay(without_history(forgotten), kept)[0]
    return after


def _followed(before: Result, after: Result) -> list[int]:
    earlier = {(line.start, line.end, line.speaker) for line in before.segments}
    return [
        index
        for index, line in enumerate(after.segments)
        if state_of(line) == "followed" and (line.start, line.end, line.speaker) not in earlier
    ]


def _relative(folder: Path, result: Path) -> str:
    """A result gives away no local path, and still finds the folder when both are moved."""
    try:
        return Path(os.path.relpath(folder.resolve(), result.resolve().parent)).as_posix()
    except ValueError:  # On another Windows drive.
        return str(folder.resolve())
