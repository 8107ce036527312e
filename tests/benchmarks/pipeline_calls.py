"""CPU time and memory of `spkplug.Pipeline` over many calls on 10 s of the demo, each from another start.

python tests/benchmarks/pipeline_calls.py [CALLS]
"""

import sys
import time
from pathlib import Path

import psutil

import spkplug
from spkplug import SAMPLE_RATE

DEMO = Path(__file__).parents[2] / "examples" / "demo" / "scene.opus"
LENGTH = 10 * SAMPLE_RATE


def main(calls):
    samples, pipeline = spkplug.Audio(DEMO).samples(), spkplug.Pipeline()
    pipeline((samples[:LENGTH], SAMPLE_RATE))
    started, wall = time.process_time(), time.perf_counter()
    for call in range(1, calls + 1):
        start = call * 7919 % (len(samples) - LENGTH)
        pipeline((samples[start : start + LENGTH], SAMPLE_RATE))
        if call % (calls // 10) == 0:
            print(f"After {call} calls: {psutil.Process().memory_info().rss / 1e6:.0f} MB")
    cpu, wall = time.process_time() - started, time.perf_counter() - wall
    print(f"A call takes {cpu / calls:.3f} CPU s, and {wall / calls:.3f} s.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
