"""Time an untrained gmm run, and measure its memory on a long recording.

    python tests/benchmarks/gmm_speed.py CORPUS [--hours 10]

CORPUS has voices/ and episodes/. The long recording is its episodes over and over, in one WAV file.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import wave
from itertools import cycle
from pathlib import Path

from spkplug import SAMPLE_RATE, Audio


def run(media, voices, folder):
    """The whole command, on one core and with an empty cache."""
    command = [Path(sys.executable).with_name("spkplug"), "run", media, "--voices", voices, "-o", folder]
    environment = os.environ | {"SPKPLUG_CACHE": str(folder / ".cache")}
    options = ["--extractor", "gmm", "--jobs", "1"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen(command + options, env=environment, **quiet).pid, 0)
    if status:
        sys.exit(f"spkplug run failed on {media}")
    seconds = sum(json.loads(path.read_text("utf-8"))["duration"] for path in folder.glob("[!.]*.json"))
    cpu = usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss >> 10
    print(f"{seconds / 3600:.2f} h in {cpu:.1f} CPU s: {seconds / cpu:.0f} times real time, {megabytes} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--hours", type=float, default=10)
    arguments = parser.parse_args()
    episodes, voices = arguments.corpus / "episodes", arguments.corpus / "voices"
    with tempfile.TemporaryDirectory() as scratch:
        run(episodes, voices, Path(scratch, "episodes"))
        long = Path(scratch, "long.wav")
        media = (path for path in sorted(episodes.iterdir()) if path.suffix != ".rttm")
        with wave.open(str(long), "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            for chunk in cycle(
                (chunk.clip(-1, 1) * 32767).astype("<i2") for path in media for chunk in Audio(path)
            ):
                file.writeframes(chunk.tobytes())
                if file.tell() >= arguments.hours * 3600 * SAMPLE_RATE:
                    break
        run(long, voices, Path(scratch, "long"))


if __name__ == "__main__":
    main()
