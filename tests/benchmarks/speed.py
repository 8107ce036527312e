"""Time the whole command on a corpus with empty caches, and its start on the demo.

    python tests/benchmarks/speed.py CORPUS [--peer COMMAND]

CORPUS has voices/ and episodes/. COMMAND, given CORPUS, prints JSON with a peer's `wall_s` on its last line.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from measuring import spkplug_cost

import spkplug
from spkplug_media.folders import files_under, is_media

DEMO = Path(__file__).parents[2] / "examples" / "demo"


def median(costs):
    return sorted(costs)[len(costs) // 2]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--peer")
    arguments = parser.parse_args()
    episodes, voices = arguments.corpus / "episodes", arguments.corpus / "voices"
    with tempfile.TemporaryDirectory() as scratch:
        cache, out = Path(scratch, "cache"), Path(scratch, "out")

        def run(media, voices, keep=()):
            for path in [out, *cache.glob("*")]:
                if path.name not in keep:
                    shutil.rmtree(path, ignore_errors=True)
            return spkplug_cost("run", media, "--voices", voices, "-o", out, cache=cache)

        for word in ("--help", "list"):
            print(f"spkplug {word}: {median([spkplug_cost(word, cache=cache) for _ in range(7)])}")
        demo = DEMO / "scene.opus", DEMO / "voices"
        print(f"Demo, empty cache: {median([run(*demo) for _ in range(3)])}")
        print(
            f"Demo, networks already quantised: {median([run(*demo, keep=['networks']) for _ in range(3)])}"
        )
        print(f"One episode: {run(next(filter(is_media, files_under(episodes))), voices)}")
        whole = run(episodes, voices)
        hours = sum(spkplug.read(path).duration for path in out.glob("[!.]*.json")) / 3600
        print(f"All {hours:.2f} h: {whole}; {whole.seconds / hours:.1f} s an hour")
    if arguments.peer:
        report = subprocess.check_output([*shlex.split(arguments.peer), arguments.corpus], text=True)
        peer = json.loads(report.splitlines()[-1])
        print(f"Peer: {peer}\nspkplug is {peer['wall_s'] / whole.seconds:.1f} times faster.")


if __name__ == "__main__":
    main()
