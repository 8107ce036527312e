"""Make a small simulated corpus from the demo's audio, for trying `spkplug compare` and `spkplug train`.

    python examples/demo/make_corpus.py FOLDER

FOLDER gets episodes/, with four recordings and their RTTM labels, and voices/, with the demo's clips.
The episodes share their audio, so they show how the commands work, not how good a system is.
"""

import argparse
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import signal

import spkplug
from spkplug import SAMPLE_RATE, Floats
from spkplug_media.clips import wav_bytes

DEMO = Path(__file__).parent
EPISODES, TURNS = 4, 30
HOST, OTHERS = "Nora_Finch", ("Oscar_Bramble", "Iris_Wexford", "guest")


def voices() -> dict[str, Floats]:
    """Each person's speech in the scene. The guest, who is not enrolled, is Iris at a lower speed."""
    samples = spkplug.Audio(DEMO / "scene.opus").samples()
    turns: dict[str, list[Floats]] = {}
    for start, end, who in spkplug.read(DEMO / "scene.rttm").turns():
        turns.setdefault(who, []).append(samples[int(start * SAMPLE_RATE) : int(end * SAMPLE_RATE)])
    speech = {who: np.concatenate(own) for who, own in turns.items()}
    return speech | {"guest": signal.resample_poly(speech["Iris_Wexford"], 5, 4)}


def conversation(speech: dict[str, Floats], rng: np.random.Generator) -> Iterator[tuple[str, Floats]]:
    """Short turns, of which the host takes every other one, so that the history has something to say."""
    for number in range(TURNS):
        who = str(rng.choice(OTHERS)) if number % 2 else HOST
        size = int(rng.uniform(0.5, 3) * SAMPLE_RATE)
        yield who, speech[who][rng.integers(len(speech[who]) - size) :][:size]


def write_episode(path: Path, speech: dict[str, Floats], rng: np.random.Generator) -> None:
    sounds, lines, clock = [], [], 0.0
    for who, turn in conversation(speech, rng):
        sounds += [turn, np.zeros(int(rng.uniform(0, 0.4) * SAMPLE_RATE))]
        lines.append(
            f"SPEAKER {path.stem} 1 {clock:.3f} {len(turn) / SAMPLE_RATE:.3f} <NA> <NA> {who} <NA> <NA>\n"
        )
        clock += (len(turn) + len(sounds[-1])) / SAMPLE_RATE
    clean = np.concatenate(sounds)
    path.write_bytes(wav_bytes(clean + rng.normal(0, clean.std() / 10, len(clean))))
    path.with_suffix(".rttm").write_text("".join(lines), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if taken := [path for path in (folder / "episodes", folder / "voices") if path.exists()]:
        parser.error(f"{taken[0]} exists already. Give another folder.")
    shutil.copytree(DEMO / "voices", folder / "voices")
    (folder / "episodes").mkdir()
    speech, rng = voices(), np.random.default_rng(0)
    for number in range(1, EPISODES + 1):
        write_episode(folder / "episodes" / f"ep{number}.wav", speech, rng)


if __name__ == "__main__":
    main()
