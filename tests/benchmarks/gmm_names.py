"""How often gmm's names are right, by confidence, with each person enrolled alone and all together.

    python tests/benchmarks/gmm_names.py CORPUS...

A CORPUS has voices/ and episodes/.
The "diarized" rows give gmm the reference's speakers, so that only `compare` decides.
"""

import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np

import spkplug
from spkplug import name_key, print_table
from spkplug.identify import identify, voice_matches
from spkplug.spans import covered
from spkplug_gmm import GmmExtractor
from spkplug_lab.corpus import sources_in
from spkplug_lab.metrics import speaker_spans
from spkplug_media.cache import analyze
from spkplug_voices.library import load_cast

BANDS = np.array([0, 0.5, 0.7, 0.8, 0.9, 1])
GMM = GmmExtractor()
LABELER = spkplug.Components().create_labeler(GMM)


def names_given(analysis, cast, truth):
    """How the speakers were found, a name, its confidence, and the spans that bear it."""
    result = identify("", analysis, cast, GMM, LABELER).result
    spans = speaker_spans(result)
    for speaker in (each for each in result.speakers if each.name):
        yield "audio", speaker.name, speaker.confidence, spans[name_key(speaker.name)]
    for own in truth.values():
        voice = GMM.voiceprint(analysis, own)
        for match in voice_matches(GMM, voice, cast).values() if voice else ():
            yield "diarized", match.name, match.confidence, own


def main(corpora):
    registry, seconds = spkplug.default_registry(), defaultdict(lambda: np.zeros((len(BANDS) - 1, 2)))
    for corpus in corpora:
        everyone = load_cast(corpus / "voices", GMM, registry)
        casts = [("all", everyone), *(("one", {name: voice}) for name, voice in everyone.items())]
        for source in sources_in(corpus / "episodes", None, None, registry):
            analysis, truth = analyze(source.media, GMM).analysis, speaker_spans(source.reference)
            speech = np.vstack(list(truth.values()))
            for enrolled, cast in casts:
                for how, name, confidence, spans in names_given(analysis, cast, truth):
                    right = covered(spans, truth.get(name_key(name), np.zeros((0, 2)))).sum()
                    band = np.digitize(confidence, BANDS[1:-1])
                    seconds[how, enrolled][band] += right, covered(spans, speech).sum()
    rows = [
        (*key, *(f"{100 * right / total:.0f}% of {total:.0f} s" if total else "" for right, total in bands))
        for key, bands in sorted(seconds.items())
    ]
    columns = (f">{low} to {high}" for low, high in pairwise(BANDS))
    print_table("Speech that is the named person's, by confidence", ("Speakers", "Enrolled", *columns), rows)


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]] or sys.exit(__doc__))
