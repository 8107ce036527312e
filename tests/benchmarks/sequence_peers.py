"""SEARN beside Vowpal Wabbit's own search and CRFsuite, leaving one episode out at a time.

    python tests/benchmarks/sequence_peers.py CORPUS [--extractor NAME]

CORPUS has voices/ and episodes/. All start from nothing and see the same evidence. The error is the
cost of the segments' labels over the reference's speech, before any boundary is moved.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pycrfsuite
from vowpalwabbit import Workspace

import spkplug
from spkplug_lab.references import example_from
from spkplug_media.folders import files_under, is_media
from spkplug_searn import EasyFirst, LeftToRight

PASSES = 11


def flat(observations):
    """Neither peer shares weights between labels, so each gets every candidate's evidence."""
    rows = observations.evidence.reshape(len(observations), -1)
    return [{str(column): value for column, value in enumerate(row) if value} for row in rows.tolist()]


def searn(cls):
    def train(examples, _):
        templates = tuple(
            spkplug.default_registry().of_kind("template")[name]() for name in cls.default_templates
        )
        labeler = cls(templates=templates).fit(examples)
        return lambda observations: labeler.label(observations).labels

    return train


def wabbit_search(examples, _):
    def lines(observations, labels):
        texts = (" ".join(f"{key}:{value:.4g}" for key, value in row.items()) for row in flat(observations))
        return [f"{label} | {text}" for label, text in zip(labels, texts, strict=True)]

    candidates = examples[0].observations.candidates
    learner = Workspace(f"--search {candidates} --search_task sequence --search_history_length 4 --quiet")
    sequences = [learner.parse(lines(each.observations, each.truth + 1)) for each in examples]
    for sequence in sequences * PASSES:
        learner.learn(sequence)

    def label(observations):
        sequence = learner.parse(lines(observations, [""] * len(observations)))
        learner.predict(sequence)
        return np.array([each.get_multiclass_prediction() for each in sequence]) - 1

    return label


def crfsuite(examples, folder):
    trainer, tagger = pycrfsuite.Trainer(params={"c2": 1.0}, verbose=False), pycrfsuite.Tagger()
    for each in examples:
        trainer.append(flat(each.observations), each.truth.astype(str).tolist())
    trainer.train(str(folder / "model"))
    tagger.open(str(folder / "model"))
    return lambda observations: np.array(tagger.tag(flat(observations))).astype(int)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--extractor")
    arguments = parser.parse_args()
    extractor = spkplug.Components(extractor=arguments.extractor).create_extractor()
    cast, examples = spkplug.load_cast(arguments.corpus / "voices", extractor), []
    for path in filter(is_media, files_under(arguments.corpus / "episodes")):
        seen = extractor.observe(spkplug.analyze(path, extractor).analysis, cast)
        examples.append(example_from(seen, spkplug.read(path.with_suffix(".rttm"))))
    speech, segments = (
        sum(each.costs[:, -1].sum() for each in examples),
        sum(len(each.costs) for each in examples),
    )
    systems = {cls.name: searn(cls) for cls in (EasyFirst, LeftToRight)}
    for name, train in (systems | {"vw --search": wabbit_search, "CRFsuite": crfsuite}).items():
        cost, clocks = 0.0, np.zeros(3)
        for held_out in examples:
            with tempfile.TemporaryDirectory() as folder:
                started = time.process_time()
                label = train([each for each in examples if each is not held_out], Path(folder))
                trained = time.process_time()
                labels = label(held_out.observations)
                clocks += started, trained, time.process_time()
            cost += held_out.costs[np.arange(len(labels)), labels].sum()
        training, decoding = np.diff(clocks) / [len(examples), segments / 1e6]
        print(
            f"{name}: error {100 * cost / speech:.1f}%, {training:.1f} s to train, {decoding:.0f} µs a label"
        )


if __name__ == "__main__":
    main()
