"""Find media and transcripts, and pair them."""

import glob
import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from spkplug import InputError, Registry, Result, SpkplugError, Timing, UsageError, probe, read_all
from spkplug.reading import Probe, readable
from spkplug_media.folders import (
    as_text,
    by_stem,
    files_under,
    folded,
    in_real_folder,
    is_media,
    matching,
    real_path,
)
from spkplug_media.memory import InMemory
from spkplug_outputs.manifest import Manifests
from spkplug_run.places import placed_apart
from spkplug_run.records import Job
from spkplug_run.settings import AnyPath, Settings, as_path
from spkplug_run.sidecars import Sidecars, is_sidecar

log = logging.getLogger("spkplug")

LABELS_ONLY = "speaker labels without words are read only from --transcript"
UNTIMED = "text without times is read only when named"
SIDECAR = "a cast list or show notes, for the recording of the same stem"
OURS = "written by spkplug"


@attrs.define
class Search:
    """`skipped` fills with why each file is left out, and `failures` with the inputs that do not exist.

    `times_text` says that there is a transcriber, which can give untimed text its times.
    """

    registry: Registry
    settings: Settings
    times_text: bool = False
    skipped: dict[Path, str] = attrs.Factory(dict)
    failures: dict[Path, SpkplugError] = attrs.Factory(dict)
    _manifests: Manifests = attrs.Factory(Manifests)
    _sidecars: Sidecars = attrs.Factory(lambda self: Sidecars(self.registry), takes_self=True)

    def jobs(self, inputs: Iterable[AnyPath | InMemory]) -> list[Job]:
        found: dict[Path, Job] = {}
        named = set()
        for each in inputs:
            if isinstance(each, InMemory):
                found[Path(each.name)] = Job(Path(each.name), Path(Path(each.name).stem), each)
                continue
            named.add(root := self._usable(as_path(each)))
            for job in self._under(root):
                found.setdefault(in_real_folder(job.path), job)
        media = [job for job in found.values() if job.media]
        if self.settings.multitrack:
            media = self._as_microphones(media)
        given = self._given(media)
        paired = {job: given.get(job) or self._beside(job, named) for job in media}
        taken = {real_path(path) for path in paired.values() if isinstance(path, Path)}
        spare = {real_path(path): job.path.name for job in media for path in self._near(job)}
        firsts = {job.path: job for job in media}
        jobs = []
        for job in found.values():
            if job.media:
                jobs += (
                    [attrs.evolve(first, transcript=paired[first])] if (first := firsts.get(job.path)) else []
                )
            elif (real := real_path(job.path)) in taken:
                continue
            elif real in spare and job.path not in named:
                self.skipped.setdefault(job.path, f"not the transcript chosen for {spare[real]}")
            elif job.path in named or self._best([job.path], None):
                jobs.append(job)
        return placed_apart([self._sidecars.added_to(job) for job in jobs])

    def _usable(self, path: Path) -> Path:
        """A cluster's workers have working folders of their own."""
        return path.absolute() if self.settings.scheduler else path

    def _as_microphones(self, media: list[Job]) -> list[Job]:
        """One recording, under its first file's name. Without one of its files, it is not done at all."""
        if not media and not self.failures:
            raise UsageError("--multitrack takes the microphones of one recording, and was given no media.")
        if self.failures or isinstance(media[0].media, InMemory):
            return [] if self.failures else media
        return [attrs.evolve(media[0], media=tuple(job.path for job in media))]

    def _under(self, root: Path) -> Iterator[Job]:
        if is_sidecar(root) and root.is_file():
            self.skipped[root] = SIDECAR
        elif root.is_file():
            yield self._job(root, Path(root.stem))
        elif root.is_dir():
            for path in files_under(
                root, [folder for folder in (self.settings.voices, self.settings.output_path) if folder]
            ):
                if is_sidecar(path):
                    self.skipped[path] = SIDECAR
                elif path.name.startswith("~$") or not (is_media(path) or readable(path, self.registry)):
                    self.skipped[path] = "neither media nor a transcript"
                elif self._manifests.lists(path) or _is_result(path):
                    self.skipped[path] = OURS
                else:
                    yield self._job(path, path.relative_to(root).with_suffix(""))
        elif matches := set(glob.glob(str(root), recursive=True)) - {str(root)}:  # noqa: PTH207
            for match in sorted(matches):  # Windows' shells leave *.mp3 to the program.
                yield from self._under(Path(match))
        elif self.settings.cast and re.fullmatch(r"[^\W\d_]+(['’-][^\W\d_]+)*\.?", str(root)):
            raise UsageError(
                f"{root}: no such file or folder. If it is part of a name, put the whole name in quotes: "
                f'--cast "{self.settings.cast[-1]} {root}".'
            )
        else:
            self.failures[root] = InputError(f"{root}: no such file or folder. Inputs are local files.")

    def _job(self, path: Path, place: Path) -> Job:
        return (
            Job(path, place, transcript=path) if readable(path, self.registry) else Job(path, place, (path,))
        )

    def _near(self, job: Job) -> list[Path]:
        return self._sidecars.transcripts(job.path) if job.media_files else []

    def _beside(self, job: Job, named: set[Path]) -> Path | None:
        """The best timed transcript beside it, or else, for the transcriber to time, text that was named."""
        if (best := self._best(near := self._near(job), job.path)) or not self.times_text:
            return best
        untimed = [path for path in near if self.skipped.get(path) == UNTIMED]
        if untimed and not (best := self._best([path for path in untimed if path in named], job.path, True)):
            log.info(f"{untimed[0]}: not used, since it has no times. With --transcript, it is given times.")
        return best

    def _given(self, jobs: list[Job]) -> dict[Job, Path | Result | None]:
        if not isinstance(given := self.settings.transcript, Path):
            if given and len(jobs) != 1:
                raise UsageError("A transcript in memory goes with one recording.")
            return dict.fromkeys(jobs, given)
        transcript = self._usable(given)
        if not transcript.exists():
            raise UsageError(f"--transcript {transcript}: no such file or folder.")
        if not jobs and not self.failures:
            raise UsageError(
                "--transcript goes with media. To name a transcript alone, give it as the input."
            )
        if not transcript.is_dir():
            if (
                len(jobs) > 1
                and len(read_all(transcript, self.registry, encoding=self.settings.encoding)) < 2
            ):
                raise UsageError(
                    f"--transcript {transcript} holds one recording, not several. Give a folder."
                )
            return dict.fromkeys(jobs, transcript)
        index = by_stem(
            [
                path
                for path in files_under(transcript)
                if readable(path, self.registry) and not is_sidecar(path)
            ]
        )
        namesakes = Counter(folded(job.path.stem) for job in jobs)
        paired: dict[Job, Path | Result | None] = {}
        for job in jobs:
            paths = matching(index, job.path)
            if namesakes[folded(job.path.stem)] > 1 or len({path.parent for path in paths}) > 1:
                # Another show's episode 1 is worse than no transcript.
                paths = [path for path in paths if path.parent == transcript / job.place.parent]
            paired[job] = self._best(paths, job.path, labels=True)
        if missing := [job for job in jobs if not paired[job]]:
            log.warning(
                f"{transcript}: has no transcript for {len(missing)} recordings, such as {missing[0]}."
            )
        return paired

    def _best(self, paths: Sequence[Path], media: Path | None, labels: bool = False) -> Path | None:
        """Word times beat cue times. A damaged transcript comes last, so that its error is seen."""
        ranks = {}
        for path in paths:
            if isinstance(found := self._look(path, media, labels), str):
                self.skipped[path] = found
            else:
                self.skipped.pop(path, None)
                speakers = bool(found.result and found.result.speakers)
                ranks[path] = (found.kind == "transcript", found.timing, speakers)
        return max(ranks, key=ranks.__getitem__, default=None)

    def _look(self, path: Path, media: Path | None, labels: bool) -> Probe | str:
        """What the file holds, or why it is skipped."""
        formats = [
            each for each in self.registry.of_kind("format").values() if path.suffix.lower() in each.suffixes
        ]
        if not labels and all(each.labels_only for each in formats):
            return LABELS_ONLY  # And never opened: it may be a reference.
        if self._overwrites(path) or (not labels and (self._manifests.unchanged(path) or _is_result(path))):
            return OURS
        found = probe(path, as_text((media or path).stem), self.registry, encoding=self.settings.encoding)
        if found.format is None and _may_be_other(path):
            return str(found.problem).removeprefix(f"{path}: ")
        if found.kind == "labels" and not labels:
            return LABELS_ONLY
        if found.result and found.timing is Timing.UNTIMED and (media or not found.result.speakers):
            return found if labels and self.times_text else UNTIMED
        return found

    def _overwrites(self, path: Path) -> bool:
        """Whether this is an earlier result, edited or not, where the present ones go."""
        if not (output := self.settings.output_path) or not self._manifests.lists(path):
            return False
        return path.resolve().is_relative_to(output.resolve())


def _may_be_other(path: Path) -> bool:
    """Any program may have written a .json that is no transcript, but such an .srt is a damaged one."""
    return (
        path.suffix.lower() in (".txt", ".json", ".csv", ".tsv", ".xml", ".md", ".docx")
        or not path.is_file()
        or path.stat().st_size < 8
    )


def _is_result(path: Path) -> bool:
    """A result that was copied, or sent to standard output, is in no manifest."""
    if path.suffix.lower() != ".json" or not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return bool(re.search(rb'"format":\s*"spkplug', file.read(200)))
