"""Time and memory for one hour and for ten, with 50 speakers who are all enrolled.

    python tests/benchmarks/long_recording.py MATERIAL [--extractor NAME] [--hours 10]

The recording is simulated: turns of 2 to 8 s, looped from the 50 longest voices in MATERIAL/voices.
"""

import argparse
import tempfile
import wave
from pathlib import Path

import numpy as np
from measuring import spkplug_cost

import spkplug
from spkplug import SAMPLE_RATE
from spkplug_lab.metrics import identification_errors
from spkplug_media.clips import wav_bytes
from spkplug_media.folders import files_under

PEOPLE, CLIP_SAMPLES = 50, 10 * SAMPLE_RATE


def write_recording(path, voices, hours):
    rng, turns = np.random.default_rng(0), []
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        while file.tell() < hours * 3600 * SAMPLE_RATE:
            for name in rng.choice(rng.choice(list(voices), 4, replace=False), 40):
                speech, size = voices[name][CLIP_SAMPLES:], int(rng.uniform(2, 8) * SAMPLE_RATE)
                turns.append(
                    spkplug.Segment(file.tell() / SAMPLE_RATE, (file.tell() + size) / SAMPLE_RATE, name)
                )
                turn = speech.take(rng.integers(len(speech)) + np.arange(size), mode="wrap")
                turn = np.pad(turn, (0, int(rng.uniform(0.2, 1.5) * SAMPLE_RATE)))
                file.writeframes((turn * 30000 + rng.integers(-30, 31, len(turn))).astype("<i2").tobytes())
    return spkplug.Result(path.stem, tuple(turns), tuple(map(spkplug.Speaker, voices)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path)
    parser.add_argument("--extractor", default="neural")
    parser.add_argument("--hours", type=float, default=10)
    arguments = parser.parse_args()
    files = sorted(files_under(arguments.material / "voices"), key=lambda path: path.stat().st_size)
    longest = list({path.parent.name: path for path in reversed(files)}.items())[:PEOPLE]
    voices = {
        name: np.concatenate([spkplug.Audio(each).samples() for each in sorted(path.parent.iterdir())])
        for name, path in longest
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder, media, out = Path(scratch, "voices"), Path(scratch, "long.wav"), Path(scratch, "long.json")
        folder.mkdir()
        for name, samples in voices.items():
            (folder / f"{name}.wav").write_bytes(wav_bytes(samples[:CLIP_SAMPLES]))
        # The first, short run enrols the voices, so that the others time the recording alone.
        for hours in (0.01, 1, arguments.hours):
            reference = write_recording(media, voices, hours)
            options = "--voices", folder, "--extractor", arguments.extractor, "-o", out
            cost = spkplug_cost("run", media, *options, cache=Path(scratch, "cache"))
            confusion = identification_errors(reference, spkplug.read(out)).rates()["confusion"]
            print(f"{hours} h: {cost}; confusion {confusion:.1f}%", flush=True)


if __name__ == "__main__":
    main()
