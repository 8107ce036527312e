"""The error, speed and memory of `run --transcribe`.

    python tests/benchmarks/transcription.py error CORPUS... --scorer SCORE.py [--cast | --texts]
    python tests/benchmarks/transcription.py speed CORPUS [--peer COMMAND]
    python tests/benchmarks/transcription.py memory CORPUS [--hours 1 5] [--speech 0.05]
    python tests/benchmarks/transcription.py build

A CORPUS has episodes/, with RTTM references, and texts/. `--cast` gives each recording its true cast, and
`--texts` its own untimed text. The peer's COMMAND gets the corpus and an output folder, and prints JSON with
`wall_s`. `memory` loops the corpus, and pads it with silence so that the share `--speech` is speech.
`build` needs NVIDIA's files in SPKPLUG_MODELS, or it times their download too.
"""

import argparse
import json
import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
import wave
from itertools import cycle
from pathlib import Path

import numpy as np
from measuring import spkplug_cost

import spkplug
from spkplug import SAMPLE_RATE
from spkplug_parakeet.installation import BUILT, built_model


def episodes(corpus):
    return sorted(path for path in (corpus / "episodes").iterdir() if path.suffix != ".rttm")


def without_references(corpus, scratch):
    folder = scratch / corpus.name
    folder.mkdir()
    for path in episodes(corpus):
        (folder / path.name).symlink_to(path.resolve())
    return folder


def cold_cost(inputs, scratch):
    """With a cache that holds nothing but the built model."""
    cache = Path(tempfile.mkdtemp(dir=scratch))
    (cache / "networks").mkdir()
    (cache / "networks" / BUILT).symlink_to(built_model())
    return spkplug_cost("run", inputs, "--transcribe", "--format", "json", "-o", f"{cache}-out/", cache=cache)


def output_of(*command):
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True).stdout


def error(arguments, scratch):
    rows = {}
    for corpus in arguments.corpora:
        inputs, out = without_references(corpus, scratch), (arguments.out or scratch / "out") / corpus.name
        if arguments.cast:
            output_of(sys.executable, arguments.scorer, "cast", corpus, inputs)
        runs = [[inputs]]
        if arguments.texts:
            texts = corpus / "texts"
            runs = [[path, "--transcript", texts / f"{path.stem}.txt"] for path in sorted(inputs.iterdir())]
        for run in runs:
            output_of(
                sys.executable,
                "-m",
                "spkplug",
                "run",
                *run,
                "--transcribe",
                "--format",
                "json",
                "-o",
                f"{out}/",
            )
        rows[corpus.name] = json.loads(output_of(sys.executable, arguments.scorer, "words", corpus, out))
    columns = list(rows[corpus.name])
    rows["Mean"] = {column: np.mean([row[column] for row in rows.values()]) for column in columns}
    print(f"| Corpus | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(f'{value:.1f}' for value in row.values())} |")


def speed(arguments, scratch):
    for corpus in arguments.corpora:
        hours = sum(len(spkplug.Audio(path).samples()) for path in episodes(corpus)) / SAMPLE_RATE / 3600
        cost = cold_cost(without_references(corpus, scratch), scratch)
        print(
            f"{corpus.name}, {60 * hours:.1f} min: {cost}; {cost.seconds / hours:.0f} s an hour", flush=True
        )
        if arguments.peer:
            peer = json.loads(
                output_of(*shlex.split(arguments.peer), corpus, scratch / "peer").splitlines()[-1]
            )
            print(f"The peer: {peer}\nspkplug is {peer['wall_s'] / cost.seconds:.2f} times as fast.")


def memory(arguments, scratch):
    paths = [path for corpus in arguments.corpora for path in episodes(corpus)]
    for hours in arguments.hours:
        with wave.open(str(scratch / "long.wav"), "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            recordings = cycle(paths)
            while (left := round(hours * 3600 * SAMPLE_RATE) - file.tell()) > 0:
                samples = (spkplug.Audio(next(recordings)).samples().clip(-1, 1) * 32767).astype("<i2")
                padded = np.pad(samples, (0, round(len(samples) * (1 / arguments.speech - 1))))
                file.writeframes(padded[:left].tobytes())
        print(f"{hours} h: {cold_cost(scratch / 'long.wav', scratch)}", flush=True)


def build(arguments, scratch):
    os.environ["SPKPLUG_CACHE"], started = str(scratch), time.perf_counter()
    built_model()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"{time.perf_counter() - started:.1f} s, {time.process_time():.1f} CPU s, {megabytes:.0f} MB")


def main():
    measures = {each.__name__: each for each in (error, speed, memory, build)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("corpora", nargs="*", type=Path)
    parser.add_argument("--scorer", type=Path)
    parser.add_argument("--cast", action="store_true")
    parser.add_argument("--texts", action="store_true")
    parser.add_argument("--out", type=Path, help="keep the results of `error` here")
    parser.add_argument("--peer")
    parser.add_argument("--hours", nargs="+", type=float, default=[1, 5])
    parser.add_argument("--speech", type=float, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measures[arguments.measure](arguments, Path(scratch))


if __name__ == "__main__":
    main()
