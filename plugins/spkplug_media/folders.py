"""Walk folders, and match files by stem, in the same way on every system."""

import logging
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from spkplug_media.container import MEDIA_SUFFIXES

log = logging.getLogger("spkplug")

# What subtitle and transcription tools put between the stem and the suffix: ep01.en-US.sdh.srt.
_TAG = re.compile(r"\.([a-z]{2,3}([-_]([a-z]{2,4}|419))*|english|forced|default|transcript|podcast|labels)$")
_ENGLISH = re.compile(r"\.(en|eng|english)\b")


def is_media(path: Path) -> bool:
    return path.suffix.lower() in MEDIA_SUFFIXES


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve` before Python 3.13, it does not raise for a link that points to itself."""
    return Path(os.path.realpath(path))


def in_real_folder(path: Path) -> Path:
    """An absolute path on which the file keeps its own name, even if it is a link."""
    return path.parent.resolve() / path.name


def as_text(name: str) -> str:
    """A file name or an argument, whose UTF-8 bytes a locale that is not UTF-8 has left undecoded."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def as_file_name(text: str) -> str:
    """The reverse of `as_text`."""
    try:
        return os.fsdecode(os.fsencode(text))
    except UnicodeEncodeError:
        return os.fsdecode(text.encode())


def folded(text: str) -> str:
    """Equal for file names that macOS or Windows takes for the same."""
    return unicodedata.normalize("NFC", text).casefold()


def files_under(root: Path, avoiding: Iterable[Path] = ()) -> Iterator[Path]:
    """In order of name. Hidden files and folders are left out, and a linked folder is entered once."""
    seen = {folder.resolve() for folder in (root, *avoiding)}
    for folder, folders, names in os.walk(root, followlinks=True, onerror=_unreadable):
        kept = []
        for name in sorted(folders):
            if not name.startswith((".", "__MACOSX")) and (real := Path(folder, name).resolve()) not in seen:
                seen.add(real)
                kept.append(name)
        folders[:] = kept
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def by_stem(paths: Iterable[Path]) -> dict[str, list[Path]]:
    """Each file but media under its stem, and under each shorter stem that dropping a tag leaves.

    Media in `paths` keeps its own: a.bob.srt belongs to a.bob.mp3, and so not to a.mp3.
    """
    paths = list(paths)
    recordings = {folded(path.stem) for path in paths if is_media(path)}
    index = defaultdict(list)
    for path in (path for path in paths if not is_media(path)):
        for stem in stems_of(path):
            index[stem].append(path)
            if stem in recordings:
                break
    return dict(index)


def stems_of(path: Path) -> Iterator[str]:
    """Its folded stem and then, for a file that is not media, each shorter one that dropping a tag leaves."""
    yield (stem := folded(path.stem))
    while not is_media(path) and (_TAG.search(stem) or is_media(Path(stem))):  # As in ep01.mp3.srt.
        yield (stem := stem.rpartition(".")[0])


def matching(index: Mapping[str, list[Path]], media: Path) -> list[Path]:
    """The likeliest first: full subtitles before forced ones, then untagged, then English."""

    def rank(path: Path) -> tuple[bool, bool, bool]:
        tags = folded(path.stem).removeprefix(folded(media.stem))
        return "forced" in tags, bool(tags), not _ENGLISH.search(tags)

    return sorted(index.get(folded(media.stem), ()), key=rank)


def _unreadable(error: OSError) -> None:
    log.warning(f"{error.filename}: cannot be searched ({error.strerror}).")
