"""The files beside a recording that share its stem: transcripts, its cast list and its show notes."""

from pathlib import Path

import attrs

from spkplug import Registry
from spkplug.reading import readable
from spkplug_media.folders import by_stem, folded, is_media, matching, stems_of
from spkplug_media.memory import InMemory
from spkplug_run.records import Job

CAST = ".cast.txt"
NOTES = (".info.json", ".description")  # As yt-dlp writes them.


def is_sidecar(path: Path) -> bool:
    """Whether it is a cast list or show notes, which are never inputs themselves."""
    return path.name.lower().endswith((CAST, *NOTES))


@attrs.define
class Sidecars:
    """Each folder is listed once."""

    registry: Registry
    _names: dict[Path, dict[str, Path]] = attrs.Factory(dict)
    _transcripts: dict[Path, dict[str, list[Path]]] = attrs.Factory(dict)

    def transcripts(self, media: Path) -> list[Path]:
        if media.parent not in self._transcripts:
            paths = (each for each in sorted(media.parent.iterdir()) if not is_sidecar(each))
            usable = (each for each in paths if is_media(each) or readable(each, self.registry))
            self._transcripts[media.parent] = by_stem(usable)
        return matching(self._transcripts[media.parent], media)

    def added_to(self, job: Job) -> Job:
        """`ep.cast.txt` also serves `ep.en.srt`, and `ep.mp3.cast.txt` serves `ep.mp3`."""
        if isinstance(job.media, InMemory):
            return job
        if (folder := job.path.parent) not in self._names:
            self._names[folder] = {folded(each.name): each for each in folder.iterdir() if is_sidecar(each)}
        names, stems = self._names[folder], [folded(job.path.name), *stems_of(job.path)]
        cast, *notes = (
            next((names[stem + suffix] for stem in stems if stem + suffix in names), None)
            for suffix in (CAST, *NOTES)
        )
        return attrs.evolve(job, cast_file=cast, notes=tuple(filter(None, notes)))
