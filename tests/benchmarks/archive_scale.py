"""A rerun after `enroll`, a library of 500 voices, and a batch of 500 short files, through the command line.

    python tests/benchmarks/archive_scale.py CORPUS TRAINING WORK [rerun] [batch] [library]

CORPUS has voices/ and episodes/. The 500 voices are TRAINING's, some of them sped up to make more people,
and none of them is in CORPUS, so any name that they give is wrong. The same 500 files serve as the
batch, so after it their analyses are in the cache.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path

import spkplug
from spkplug import SAMPLE_RATE, Audio

sys.path.insert(0, str(Path(__file__).parents[2] / "examples/recipes"))
from simulate_acoustics import sped

MANY, SECONDS = 500, 6


def timed(title, *arguments):
    before, started = os.times(), time.perf_counter()
    command = [sys.executable, "-m", "spkplug", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    seconds, alike = time.perf_counter() - started, done.stderr.count("sounds like")
    print(f"{title}: {seconds:.1f} s, {cpu:.1f} CPU s, {alike} notices of voices that sound alike")


def results(folder):
    return [spkplug.read(path) for path in sorted(folder.glob("*.json"))]


def named_share(folder, among):
    talk = [(end - start, r.labels()[id] in among) for r in results(folder) for start, end, id in r.turns()]
    return sum(seconds for seconds, named in talk if named) / sum(seconds for seconds, _ in talk)


def rerun(corpus, training, work):
    voices, out = work / "voices", work / "rerun"
    shutil.rmtree(voices, ignore_errors=True)
    shutil.copytree(corpus / "voices", voices, copy_function=shutil.copyfile)
    for folder in (voices, *voices.glob("*/")):
        folder.chmod(0o755)
    run = ("run", corpus / "episodes", "--voices", voices, "-o", out)
    timed("first run", *run)
    turns = [
        (b - a, r.recording, id) for r in results(out) for a, b, id in r.turns() if id.startswith("unknown")
    ]
    _, recording, id = max(turns)
    timed("enroll", "enroll", out / f"{recording}.json", id, "A Guest", "--voices", voices)
    timed("rerun", *run)
    assert "A Guest" in json.dumps(json.loads((out / f"{recording}.json").read_text())["speakers"])


def clips(training, folder):
    if not folder.exists():
        people = sorted((training / "voices").iterdir())
        folder.mkdir(parents=True)
        for number, person in enumerate(islice(cycle(people), MANY)):
            samples = Audio(min(person.iterdir())).samples()[: SECONDS * SAMPLE_RATE]
            samples = sped(samples, 1.2) if number >= len(people) else samples
            (folder / f"voice {number:03}.wav").write_bytes(spkplug.wav_bytes(samples.clip(-1, 1)))
    return folder


def library(corpus, training, work):
    voices = clips(training, work / "many")
    run = ("run", corpus / "episodes", "--voices", voices, "-o", work / "library")
    timed("500 voices", *run)
    print(f"strangers' speech named: {named_share(work / 'library', {p.stem for p in voices.iterdir()}):.2%}")


def batch(corpus, training, work):
    run = ("run", clips(training, work / "many"), "--voices", corpus / "voices", "-o", work / "batch")
    timed("500 files, first run", *run)
    timed("500 files, rerun", *run)
    print(f"{len({each.voice for r in results(work / 'batch') for each in r.speakers})} voices")


if __name__ == "__main__":
    folders = [Path(each) for each in sys.argv[1:4]]
    os.environ.setdefault("SPKPLUG_CACHE", str(folders[2] / "cache"))
    for measure in (rerun, batch, library):
        if measure.__name__ in (sys.argv[4:] or [measure.__name__]):
            measure(*folders)
