"""What one edit changed in the library, kept in its `.undo` folder so that the edit can be taken back."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import attrs

from spkplug.files import atomic_write
from spkplug_voices.clips import RETIRED, changing
from spkplug_voices.corrections import FILE, Correction, rewrite_rows
from spkplug_voices.library import Library

UNDO = ".undo"


@attrs.define
class Journal:
    """`rows` pairs each changed line of the corrections with what it was, or with None if it is new."""

    added: list[Path] = attrs.Factory(list)
    moved: list[tuple[Path, Path]] = attrs.Factory(list)
    rows: list[tuple[Correction, Correction | None]] = attrs.Factory(list)


@contextmanager
def recorded(library: Path, id: str | None) -> Iterator[Journal]:
    """Hold the library's lock. Given an `id`, what was noted in the journal can be undone under that id."""
    with changing(library):
        journal, before = Journal(), _corrections(library)
        try:
            yield journal
        finally:
            if id and journal != Journal():
                saved = {
                    "added": [path.name for path in journal.added],
                    "moved": [[p.relative_to(library).as_posix() for p in pair] for pair in journal.moved],
                    "rows": [[row and attrs.asdict(row) for row in pair] for pair in journal.rows],
                    "before": None if before is None else before.decode("latin-1"),
                    "after": _digest(_corrections(library)),
                }
                with atomic_write(_entry(library, id)) as file:
                    file.write(json.dumps(saved).encode())


def has_entry(library: Path, id: str) -> bool:
    return _entry(library, id).is_file()


def revert(library: Library, id: str, encoding: str | None = None) -> list[str]:
    """Undo what was recorded under `id`, keep any later changes, and say what could not be put back."""
    folder, notices = library.folder, []
    with changing(folder):
        saved = json.loads(_entry(folder, id).read_bytes())
        if saved["rows"]:
            _restore_rows(folder, saved, encoding)
        # A clip's name says where it was cut from, so it is found even if its folder was renamed since.
        for clip in (clip for clip in library.clips if clip.path.name in saved["added"]):
            clip.path.unlink(missing_ok=True)
            with suppress(OSError):
                clip.path.parent.rmdir()
        for old, new in ((folder / old, folder / new) for old, new in reversed(saved["moved"])):
            if new.exists() and (not old.exists() or old.samefile(new)):
                old.parent.mkdir(parents=True, exist_ok=True)
                new.rename(old)
                if new.parent.name == RETIRED and not any(new.parent.iterdir()):
                    new.parent.rmdir()
            elif new.exists() or not old.exists():
                notices.append(f"{new}: not moved back to {old}, because one of them has changed since.")
        _entry(folder, id).unlink()
        with suppress(OSError):
            (folder / UNDO).rmdir()
    return notices


def _restore_rows(folder: Path, saved: dict[str, Any], encoding: str | None) -> None:
    """Byte for byte if nobody has touched the file since, and otherwise line by line."""
    rows, before = saved["rows"], saved["before"]
    if _digest(_corrections(folder)) != saved["after"]:
        earlier = {Correction(**new): Correction(**old) if old else None for new, old in rows}
        rewrite_rows(folder, lambda row: earlier.get(row, row), encoding)
    elif before is None:
        (folder / FILE).unlink(missing_ok=True)
    else:
        with atomic_write(folder / FILE) as file:
            file.write(before.encode("latin-1"))


def _entry(library: Path, id: str) -> Path:
    return library / UNDO / (re.sub(r"\W", "", id) + ".json")


def _corrections(library: Path) -> bytes | None:
    return (library / FILE).read_bytes() if (library / FILE).exists() else None


def _digest(content: bytes | None) -> str:
    return hashlib.sha256(content or b"").hexdigest()
