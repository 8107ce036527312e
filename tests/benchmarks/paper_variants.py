"""The SEARN paper's own SEARN features, and its experiment on perfect segmentation.

    python tests/benchmarks/paper_variants.py CORPUS [--extractor NAME]

CORPUS has voices/ and episodes/.
"""

import argparse
from pathlib import Path

from spkplug_lab import compare
from spkplug_searn import EasyFirst, LeftToRight
from spkplug_templates import LabelCounts, LabelPairs, LabelTriplets, LastLabels, Neighbourhood

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--extractor")
    arguments = parser.parse_args()
    episodes = arguments.corpus / "episodes"
    shared = {"voices": arguments.corpus / "voices", "extractor": arguments.extractor}
    as_published = [
        LeftToRight(templates=(LastLabels(), LabelPairs(), LabelTriplets(), LabelCounts())),
        EasyFirst(templates=(Neighbourhood(),)),
    ]
    compare(episodes, labelers=as_published, from_scratch=True, **shared).show()
    compare(episodes, labelers=["baseline", "searn-easy-first"], perfect_segmentation=True, **shared).show()
