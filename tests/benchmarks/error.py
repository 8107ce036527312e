"""The default run's error on a corpus, in its parts and by turn length, beside simpler systems.

    python tests/benchmarks/error.py CORPUS [--extractor NAME]

CORPUS has voices/ and episodes/, with RTTM references. Rates are percentages, with no collar.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

import spkplug
from spkplug import name_key
from spkplug.spans import covered
from spkplug_baselines import Baseline
from spkplug_lab.metrics import Errors, identification_errors
from spkplug_lab.references import example_from
from spkplug_media.folders import files_under, is_media

LENGTHS = {"under 1 s": 1, "1 to 3 s": 3, "over 3 s": np.inf}


def spans_by_label(result, known, floor=0):
    """Everyone who is not enrolled is the one label None."""
    labels, spans = result.labels(), {key: [] for key in [*known, None]}
    for segment in result.segments:
        if (segment.confidence or 0) >= floor:
            key = name_key(labels[segment.speaker])
            spans[key if key in known else None].append((segment.start, segment.end))
    return {key: np.reshape(each, (-1, 2)) for key, each in spans.items()}


def tally(reference, result, known):
    truth, found, sure = (
        spans_by_label(reference, known),
        spans_by_label(result, known),
        spans_by_label(result, known, 0.9),
    )
    speech, seconds = np.vstack(list(truth.values())), Counter()
    for key, turns in truth.items():
        lengths, right = np.diff(turns)[:, 0], covered(turns, found[key])
        for length, kept in zip(lengths, right, strict=True):
            kind = next(name for name, longest in LENGTHS.items() if length < longest)
            seconds.update({kind: length, ("lost", kind): length - kept})
        seconds.update(sure=covered(sure[key], speech).sum(), sure_right=covered(sure[key], turns).sum())
    return seconds


def report(title, references, results, known):
    pairs = list(zip(references, results, strict=True))
    errors = sum((identification_errors(*pair, known) for pair in pairs), Errors())
    seconds = sum((tally(*pair, known) for pair in pairs), Counter())
    rates = errors.rates() | {"wrong": 100 * errors.confusion / (errors.speech - errors.miss)}
    print(f"{title}: " + ", ".join(f"{name} {rate:.1f}" for name, rate in rates.items()))
    lost = (f"{kind} {100 * seconds['lost', kind] / max(seconds[kind], 1e-9):.1f}" for kind in LENGTHS)
    print(f"  missed or mislabelled, in turns: {', '.join(lost)}")
    right, share = seconds["sure_right"] / max(seconds["sure"], 1e-9), seconds["sure"] / errors.speech
    print(f"  at confidence 0.9 or more: {100 * share:.1f} of the speech, {100 * right:.1f} right")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--extractor", default="neural")
    arguments = parser.parse_args()
    media = list(filter(is_media, files_under(arguments.corpus / "episodes")))
    references = [spkplug.read(path.with_suffix(".rttm")) for path in media]
    components, voices = spkplug.Components(extractor=arguments.extractor), arguments.corpus / "voices"
    extractor = components.create_extractor()
    cast = spkplug.load_cast(voices, extractor)
    observed = (extractor.observe(spkplug.analyze(path, extractor).analysis, cast) for path in media)
    examples = list(map(example_from, observed, references))
    for title, options in {
        "default": {},
        "searn-left-to-right": {"labeler": "searn-left-to-right"},
        "baseline": {"labeler": "baseline"},
        "baseline, tuned on this corpus and not gated": {
            "labeler": Baseline().fit(examples),
            "min_confidence": 0,
        },
    }.items():
        batch = spkplug.run_all(media, voices=voices, extractor=extractor, **options)
        report(title, references, [batch.results[path] for path in media], {name_key(name) for name in cast})


if __name__ == "__main__":
    main()
