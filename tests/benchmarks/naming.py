"""The shipped resolvers on held-out transcripts, through the real command.

    python tests/benchmarks/naming.py DATA [--resolver NAME] [--model FILE] [--kinds KIND ...]

DATA holds naming/test/*.jsonl.gz and the independent scorer bench/score.py. Each set is scored as it is,
with its true cast, and with a cast of which a third is wrong. `--kinds` can also score it in lower case
without punctuation, and with a tenth of the turns given to the wrong speaker. There a speaker id still
stands for the person who had it before.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[2] / "examples/recipes"))
from spkplug_names.augmentation import lower_cased, with_wrong_turns
from train_names import example_of, read_records

WORDS_PER_SECOND = 2.7
BANDS = (0.5, 0.9, 0.99, 1.0)
DAMAGE = {
    "clean": lambda example, random: example,
    "cast": lambda example, random: example,
    "badcast": lambda example, random: example,
    "lower case": lambda example, random: lower_cased(example),
    "wrong turns": with_wrong_turns,
}


def scorer(data):
    sys.path.insert(0, str(data / "bench"))
    import score

    return score


def write(conversation, path):
    clock, timed = 0.0, []
    for segment in conversation.segments:
        end = round(clock + len(segment.text.split()) / WORDS_PER_SECOND, 2)
        speaker = f"SPEAKER_{int(segment.speaker[1:]):02d}"
        timed.append({"start": clock, "end": end, "text": segment.text, "speaker": speaker})
        clock = end
    path.write_text(json.dumps({"segments": timed, "language": conversation.language}))
    return clock


def run(source, out, options):
    """Wall and CPU seconds."""
    command = [Path(sys.executable).with_name("spkplug"), "run", source, "-o", out, "--min-confidence", "0"]
    wall, cpu = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([*command, *options], check=True, capture_output=True)
    return f"{time.perf_counter() - wall:.2f} s, {sum(os.times()[2:4]) - cpu:.2f} CPU s"


def is_right(score, record, name, truth):
    """In a recogniser's output, a misheard spelling of the right person's name is right."""
    others = {turn["speaker"] for turn in record["turns"]} - {truth, None}
    return (
        score.judge_heard(name, truth, others) if record.get("recognised") else score.judge(name, truth)
    ) != "wrong"


def verdicts(score, records, out):
    """The confidence of each name given to a speaker whose true name is known, and whether it is right."""
    for number, record in enumerate(records):
        truth = {f"SPEAKER_{int(turn['cluster'][1:]):02d}": turn["speaker"] for turn in record["turns"]}
        for speaker in json.loads((out / f"{number:04d}.json").read_bytes())["speakers"]:
            if speaker["name"] and truth[speaker["id"]]:
                yield speaker["confidence"], is_right(score, record, speaker["name"], truth[speaker["id"]])


def print_calibration(judged):
    for low, high in pairwise(BANDS):
        if band := [(confidence, right) for confidence, right in judged if low <= confidence < high]:
            mean, right = (100 * sum(column) / len(band) for column in zip(*band, strict=True))
            print(f"confidence {low} to {high}: {len(band)} names, mean {mean:.1f}%, right {right:.1f}%")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--resolver")
    parser.add_argument("--model")
    parser.add_argument("--kinds", nargs="+", choices=DAMAGE, default=["clean", "cast", "badcast"])
    arguments = parser.parse_args()
    options = [f"--{name}={value}" for name in ("resolver", "model") if (value := vars(arguments)[name])]
    score, judged, hour = scorer(arguments.data), [], (float("inf"), Path())
    with TemporaryDirectory() as work:
        for path in sorted(arguments.data.glob("naming/test/*.jsonl.gz")):
            records, genre = read_records(path), path.name.removesuffix(".jsonl.gz")
            for kind in arguments.kinds:
                source, out, random = Path(work, genre, kind), Path(work, genre, f"{kind} out"), Random(0)
                source.mkdir(parents=True)
                for number, record in enumerate(records):
                    example = DAMAGE[kind](example_of(record, genre), random)
                    seconds = write(example.conversation, file := source / f"{number:04d}.json")
                    hour = min(hour, (abs(seconds - 3600), file))
                if kind in ("cast", "badcast"):
                    getattr(score, kind)(path, source)
                took = run(source, out, options)
                print(f"{genre}, {kind}: {json.dumps(score.names(path, out))} {took}", flush=True)
                judged += verdicts(score, records, out) if kind == "clean" else ()
        print_calibration(judged)
        print(f"one hour, to within {hour[0]:.0f} s: {run(hour[1], Path(work, 'hour'), options)}")


if __name__ == "__main__":
    main()
