"""Give a person in the library another name: their folder, their loose clips and their corrections."""

import os
from pathlib import Path

import attrs

from spkplug import InputError, name_key
from spkplug.files import atomic_write
from spkplug_media.folders import as_text
from spkplug_voices.clips import evidence_file
from spkplug_voices.corrections import FILE, Correction, rewrite_rows
from spkplug_voices.journal import Journal, recorded
from spkplug_voices.library import Library


def rename(
    library: Library, old: str, new: str, undo_id: str | None = None, encoding: str | None = None
) -> None:
    """If the library has a folder for `new` already, the old one goes inside it, so no file is replaced."""
    with recorded(library.folder, undo_id) as journal:
        rename_into(journal, library, old, new, encoding)


def rename_into(journal: Journal, library: Library, old: str, new: str, encoding: str | None) -> None:
    """The same, as part of a larger change. The caller holds the library's lock."""
    root = library.folder
    for source, target in _moves(library, old, new):
        source.rename(target)
        journal.moved.append((source, target))
    if (root / FILE).exists():
        rewrite_rows(root, lambda row: _renamed(row, old, new, root, journal), encoding)


def respell(library: Library, old: str, new: str, encoding: str | None = None) -> None:
    """Keep the user's spelling of a learned name, which may be the same. The voice stays a learned one."""
    with recorded(library.folder, None) as journal:
        for clip in library.clips:
            if clip.learned and old in clip.spans:
                with atomic_write(clip.path.with_suffix(".json")) as file:
                    file.write(evidence_file(attrs.evolve(clip.learned, name=new), "user"))
        if new != old:
            rename_into(journal, library, old, new, encoding)


def _moves(library: Library, old: str, new: str) -> list[tuple[Path, Path]]:
    root = library.folder
    stem = Library(Path(os.devnull)).folder_of(new).name  # Spelt as given, whatever the library has.
    sources, suffixes = [], {}
    for clip in library.clips:
        if clip.base and name_key(clip.base) == name_key(old):
            suffix = clip.names[-1][len(clip.base) :]
            if not suffix.endswith(")"):  # That may be a second person of the name.
                suffixes[clip.path] = suffix
        for spans in (spans for name, spans in clip.spans.items() if name_key(name) == name_key(old)):
            if spans is not None:
                raise InputError(
                    f"{clip}: its labels name {old}, so nothing was renamed. Change the name in those labels "
                    "and run spkplug again, or rename this voice alone with --only-here."
                )
            sources.append(root / clip.path.relative_to(root).parts[0])
    moves: list[tuple[Path, Path]] = []
    for source in dict.fromkeys([*sources, *suffixes]):
        file = root / (stem + suffixes.get(source, "") + source.suffix)
        target = library.folder_of(new) if source.is_dir() else file
        if target.exists() and target.samefile(source):  # Only the letter case changes.
            target = target.with_name(stem if source.is_dir() else target.name)
        elif source.is_dir() and (target.exists() or target in dict(moves).values()):
            target /= source.name
        if target.exists() and not target.samefile(source):
            raise InputError(f"{source}: cannot be renamed, because {target} exists. Move one of them away.")
        moves.append((source, target))
    return moves


def _renamed(row: Correction, old: str, new: str, root: Path, journal: Journal) -> Correction:
    if name_key(row.name) != name_key(old):
        return row
    clip = row.clip
    for pair in journal.moved:
        source, target = (as_text(path.relative_to(root).as_posix()) + "/" for path in pair)
        clip = target + row.clip.removeprefix(source) if row.clip.startswith(source) else clip
    journal.rows.append((changed := attrs.evolve(row, name=new, clip=clip), row))
    return changed
