"""Time easy-first decoding on 2,000 and 20,000 segments, and measure its memory.

    python tests/benchmarks/easy_first.py CORPUS [--extractor NAME]

CORPUS has voices/ and episodes/. Its first episode is repeated, each time with new groups of voices.
"""

import argparse
import time
import tracemalloc
from pathlib import Path

import numpy as np

from spkplug import Components, Observations, analyze, load_cast
from spkplug_media.folders import files_under, is_media


def repeated(seen, segments):
    copies, rows = np.divmod(np.arange(segments), len(seen))

    def links(pairs):
        every = np.vstack([pairs + copy * len(seen) for copy in range(copies[-1] + 1)])
        return every[(every < segments).all(axis=1)]

    return Observations(
        names=seen.names,
        spans=seen.spans[rows] + copies[:, None] * (seen.spans.max() + 1),
        groups=seen.groups[rows] + copies * (seen.groups.max() + 1),
        same=links(seen.same),
        different=links(seen.different),
        **{
            field: getattr(seen, field)[rows]
            for field in ("probabilities", "decision", "evidence", "vectors")
        },
    )


def cpu_seconds(labeler, observations):
    started = time.process_time()
    labeler.label(observations)
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--extractor")
    arguments = parser.parse_args()
    components = Components(extractor=arguments.extractor, labeler="searn-easy-first")
    extractor = components.create_extractor()
    labeler = components.create_labeler(extractor)
    episode = next(filter(is_media, files_under(arguments.corpus / "episodes")))
    cast = load_cast(arguments.corpus / "voices", extractor)
    seen = extractor.observe(analyze(episode, extractor).analysis, cast)
    short, long = (min(cpu_seconds(labeler, repeated(seen, n)) for _ in range(3)) for n in (2_000, 20_000))
    tracemalloc.start()
    labeler.label(repeated(seen, 20_000))
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    print(f"2,000 segments: {short:.2f} CPU s. 20,000: {long:.2f} CPU s, {long / short:.1f} times as long,")
    print(f"with at most {megabytes:.0f} MB allocated, the observations included.")


if __name__ == "__main__":
    main()
