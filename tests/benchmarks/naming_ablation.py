"""The naming paper's ablation, with simulated audio: real transcripts are lent other people's voices.

    python tests/benchmarks/naming_ablation.py DATA [--extractor NAME]

DATA holds naming/, training/ and bench/score.py. The paper's rows train on the two news genres of
naming/train and are scored on those of naming/test. Each speaker borrows one clip of a voice whose gender
fits the first name in naming/first_names.csv, or one time in twenty does not. A tenth of the speakers,
as in the paper, have a known voice: another recording of the same lender.
"""

import argparse
import csv
from pathlib import Path
from random import Random

import attrs
from naming import scorer
from naming_genres import best_names

from spkplug import Audio, Extractor, default_registry
from spkplug_names import Maxent
from train_names import example_of, read_records

TRAIN, TEST = ("cnn_tonight", "planet_money"), ("npr_news", "cnn_news")
KNOWN_SHARE, MISMATCHES, VOICES = 0.1, 0.05, 50


class Lender:
    """Voices that were recorded twice, each clip analysed once."""

    def __init__(self, data, extractor):
        with (data / "naming/first_names.csv").open() as table:
            self.female_names = {
                r["name"] for r in csv.DictReader(table) if int(r["female"]) > int(r["male"])
            }
        with (data / "training/voices.csv").open() as table:
            rows = [row for row in csv.DictReader(table) if int(row["recordings"]) > 1]
        rows = sorted(rows, key=lambda row: not row["speaker"].startswith("vox"))[:VOICES]
        clips = [sorted((data / "training/voices" / row["speaker"]).iterdir())[:2] for row in rows]
        voices = [[extractor.voiceprint(extractor.analyze(Audio(clip))) for clip in each] for each in clips]
        rows, voices = zip(*((r, v) for r, v in zip(rows, voices, strict=True) if None not in v), strict=True)
        heard, enrolled = zip(*voices, strict=True)
        self.scores = extractor.compare(heard, enrolled).tolist()
        self.female = [extractor.female_probability(voice) for voice in heard]
        self.by_gender = {
            g: [at for at, row in enumerate(rows) if (row["gender"] == "f") == g] for g in (0, 1)
        }

    def lend(self, example, random):
        lent = {}
        for who in dict.fromkeys(segment.speaker for segment in example.conversation.segments):
            name = example.names.get(who)
            female = name.split()[0] in self.female_names if name else random.random() < 0.5
            pool = self.by_gender[female != (random.random() < MISMATCHES)]
            lent[who] = random.choice([voice for voice in pool if voice not in lent.values()] or pool)
        known = {name: lent[who] for who, name in example.names.items() if random.random() < KNOWN_SHARE}
        heard = attrs.evolve(
            example.conversation,
            female={who: self.female[voice] for who, voice in lent.items() if self.female[voice] is not None},
            voice_scores={
                who: {name: self.scores[voice][other] for name, other in known.items()}
                for who, voice in lent.items()
            },
        )
        return attrs.evolve(example, conversation=heard)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--extractor", default="gmm")
    arguments = parser.parse_args()
    data, random = arguments.data, Random(0)
    (extractor := default_registry().create(Extractor, arguments.extractor)).prepare()
    score, lender = scorer(data), Lender(data, extractor)
    records = {genre: read_records(data / f"naming/train/{genre}.jsonl.gz")[::2] for genre in TRAIN}
    records |= {genre: read_records(data / f"naming/test/{genre}.jsonl.gz") for genre in TEST}
    examples = {
        genre: [lender.lend(example_of(record, genre), random) for record in each]
        for genre, each in records.items()
    }

    def report(row, resolver):
        scores = {
            genre: score.name_scores(records[genre], best_names(resolver, examples[genre])) for genre in TEST
        }
        print(row, {genre: each["full_name_recall_at_95"] for genre, each in scores.items()}, flush=True)

    for row, resolver in Maxent().ablation().items():
        if row != Maxent.name:
            report(row, resolver.fit([example for genre in TRAIN for example in examples[genre]]))
    report("shipped, text alone", attrs.evolve(Maxent.shipped(), groups=()))
    report("shipped, with voices", Maxent.shipped())


if __name__ == "__main__":
    main()
