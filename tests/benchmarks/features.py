"""CPU seconds of each feature, through Python and through the command line, on a small and a large input.

    python tests/benchmarks/features.py CORPUS MATERIAL SHOWS WORK [GROUP...]

CORPUS has voices/ and at least six episodes/. MATERIAL has voices/<person>/, of people who are not in CORPUS.
SHOWS is a .jsonl.gz of transcripts, as for naming.py. WORK is a scratch folder. The groups are below.
Python's times leave out imports and the loading of models; the command's include everything.
"""

import logging
import os
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import attrs
import feature_inputs as make
from measuring import spkplug_cost

import spkplug
import spkplug_lab as lab
from spkplug import Result, run_all
from spkplug_media.folders import is_media

FORMATS = spkplug.default_registry().of_kind("format")
HOURS = (1, 10)


class Task(NamedTuple):
    """`reset` runs before each timing. With `cold`, the cache holds no analyses."""

    title: str
    size: object
    call: Callable[[], object]
    command: tuple[object, ...] = ()
    cold: bool = False
    reset: Callable[[], object] = lambda: None


def formats():
    for hours in HOURS:
        talk = make.talk(SHOWS, hours, named=True)
        (source := WORK / "source.json").write_text(FORMATS["json"]().write(talk), "utf-8")
        files = dict(make.foreign_files(talk))
        for name, cls in FORMATS.items():
            if cls.can_write():
                command = ("run", source, "--format", name, "-o", WORK / "written", "--force")
                yield Task(f"Write `{name}`", f"{hours} h", partial(cls().write, talk), command)
                files |= {name: cls().write(talk)} if cls.can_read() else {}
        for name, text in files.items():
            (path := WORK / f"talk{FORMATS[name].suffixes[0]}").write_bytes(
                text if isinstance(text, bytes) else text.encode()
            )
            found = spkplug.probe(path)
            assert found.format == name and found.result.segments, found.problem
            command = ("run", path, "--format", "txt") if found.kind == "transcript" else ("eval", path, path)
            yield Task(f"Read `{name}`", f"{hours} h", partial(spkplug.read, path), command)


def words():
    for hours in HOURS:
        talk = make.talk(SHOWS, hours)
        (path := WORK / "unnamed.json").write_text(FORMATS["json"]().write(talk), "utf-8")
        yield Task("Name a transcript", f"{hours} h", partial(spkplug.run, path), ("run", path))
        bare = Result("talk", tuple(attrs.evolve(segment, speaker=None) for segment in talk.segments))
        yield Task("`assign_speakers`", f"{hours} h", partial(spkplug.assign_speakers, bare, talk))
        yield Task("`speaker_spans`", f"{hours} h", partial(spkplug.speaker_spans, talk, talk))
    for count in (50, 500):
        folder = make.transcripts(SHOWS, count, WORK / f"shows{count}")
        yield batch_task("Name transcripts, with pages and an index", count, folder, "html")


def speakers():
    for count in (500, 4000):
        (path := WORK / "crowd.json").write_text(FORMATS["json"]().write(make.crowd(SHOWS, count)), "utf-8")
        yield Task("Name a transcript of so many speakers", count, partial(spkplug.run, path), ("run", path))


def scoring():
    for hours in (1, 10, 100):
        sides = WORK / "reference.rttm", WORK / "hypothesis.rttm"
        for path, source in zip(sides, (SHOWS, SHOWS[::-1]), strict=True):
            path.write_text(FORMATS["rttm"]().write(make.talk(source, hours)), "utf-8")
        yield Task("`eval`", f"{hours} h", partial(lab.evaluate, *sides), ("eval", *sides))


def batches():
    for count in (50, 500):
        folder, episode = make.clips(MATERIAL, count, WORK / f"clips{count}"), EPISODES[0]
        yield batch_task("Files of 6 s", count, folder, "json", VOICES)._replace(cold=True)
        shutil.copytree(WORK / "cold/analyses", CACHE / "analyses", dirs_exist_ok=True)
        yield batch_task("The same, from the cache", count, folder, "json", VOICES)
        spkplug.run(episode)
        call, command = partial(spkplug.run, episode, voices=folder), ("run", episode, "--voices", folder)
        yield Task("An episode among so many voices, from the cache", count, call, command)


def transcribing():
    """SPKPLUG_MODELS must hold the built recogniser."""
    for count in (50, 500):
        folder = make.clips(MATERIAL, count, WORK / f"clips{count}")
        yield Task("Files of 6 s, transcribed", count, partial(run_all, folder, transcribe=True), cold=True)


def enrolment():
    for count in (5, 50):
        folder, clip = make.clips(MATERIAL, count, WORK / f"clips{count}"), next(VOICES.glob("*/*"))
        call = partial(spkplug.load_cast, folder, spkplug.Components().create_extractor())
        yield Task(
            "Enrol voices from clips of 6 s", count, call, ("run", clip, "--voices", folder), cold=True
        )
    own, library = {path: path.relative_to(VOICES) for path in VOICES.glob("*/*")}, WORK / "voices"
    reset = partial(make.copied, own, library)
    for count in (1, 6):
        folder, out = episodes(count), WORK / f"results{count}"
        path, result = next(iter(run_all(folder, voices=reset(), output=out, force=True).results.items()))
        guest = max((end - start, id) for start, end, id in result.turns() if id.startswith("unknown"))[1]
        given = (out / f"{path.stem}.json", guest, "A Guest")
        call, command = partial(spkplug.enroll, *given, library), ("enroll", *given, "--voices", library)
        if count == 1:
            yield Task("`enroll` a guest", "1 episode", call, command, reset=reset)
        reset(), call()
        yield batch_task("Run episodes again after `enroll`", count, folder, "json", library)


def learning():
    for count in (2, 6):
        folder, model = episodes(count), WORK / "trained.model"
        run_all(folder, voices=VOICES)
        command = ("train", folder, "--voices", VOICES, "-o", model, "--force")
        yield Task("`train` on episodes", count, partial(lab.train, folder, voices=VOICES), command)
        call = partial(lab.compare, folder, voices=VOICES, folds=2)
        yield Task(
            "`compare` labelers, 2 folds", count, call, ("compare", folder, "--voices", VOICES, "--folds", 2)
        )
    for count in (10, 100):
        folder = make.transcripts(SHOWS, count, WORK / f"named{count}", named=True)
        command = ("train", folder, "-o", model, "--force")
        yield Task("`train` on transcripts", count, partial(lab.train_resolver, folder), command)
        call = partial(lab.compare_resolvers, folder, folds=2)
        yield Task("`compare` resolvers, 2 folds", count, call, ("compare", folder, "--folds", 2))


def batch_task(title, count, folder, format, voices=None):
    out = WORK / "batch"
    call = partial(run_all, folder, voices=voices, output=out, formats=format)
    command = ("run", folder, "-o", out, "--format", format, *(("--voices", voices) if voices else ()))
    return Task(title, count, call, command, reset=partial(shutil.rmtree, out, ignore_errors=True))


def episodes(count):
    paths = [path for media in EPISODES[:count] for path in media.parent.glob(f"{media.stem}.*")]
    return make.copied({path: path.name for path in paths}, WORK / f"episodes{count}")


def cpu_seconds():
    return time.process_time() + sum(os.times()[2:4])


def measured(task, through_python):
    task.reset()
    cache = WORK / "cold" if task.cold else CACHE
    shutil.rmtree(WORK / "cold/analyses", ignore_errors=True)
    if not through_python:
        return spkplug_cost(*task.command, cache=cache).cpu_seconds if task.command else None
    with patch.dict(os.environ, SPKPLUG_CACHE=str(cache)):
        started = cpu_seconds()
        task.call()
        return cpu_seconds() - started


def report(group):
    rows = defaultdict(list)
    for task in group():
        if task.title not in rows:
            measured(task, True)  # Imports, loads models and quantises them.
        rows[task.title].append((task.size, measured(task, True), measured(task, False)))
    for title, runs in rows.items():
        sizes, *times = zip(*runs, strict=True)
        cells = [
            ", ".join(f"{each:.{2 if each < 10 else 0}f}" for each in way if each is not None)
            for way in times
        ]
        print(f"| {title} | {', '.join(map(str, sizes))} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    corpus, MATERIAL, shows, WORK = (Path(each).absolute() for each in sys.argv[1:5])
    EPISODES = sorted(filter(is_media, (corpus / "episodes").iterdir()))
    VOICES, SHOWS, CACHE = corpus / "voices", make.shows(shows), WORK / "cache"
    WORK.mkdir(parents=True, exist_ok=True)
    os.environ["SPKPLUG_CACHE"] = str(CACHE)
    logging.getLogger("spkplug").setLevel(logging.ERROR)
    print("| Task | Sizes | Python | Command |\n|---|---|---|---|")
    for group in (formats, words, speakers, scoring, batches, transcribing, enrolment, learning):
        if group.__name__ in (sys.argv[5:] or [group.__name__]):
            report(group)
