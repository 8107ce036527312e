"""How the recipe fares on genres that it never saw: each group of genres is left out in turn.

    python tests/benchmarks/naming_genres.py DATA [--groups N] [--most N]

DATA holds naming/train/*.jsonl.gz and the independent scorer bench/score.py.
"""

import argparse
import json
from pathlib import Path
from random import Random

from naming import print_calibration, scorer

from train_names import example_of, read_records, trained_maxent


def best_names(resolver, examples):
    answers = (resolver.resolve(example.conversation) for example in examples)
    return [{who: (best.name, best.confidence) for who, (best, *_) in each.items()} for each in answers]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--groups", type=int, default=9, help="9 leaves out one genre at a time")
    parser.add_argument("--most", type=int, default=1000, help="recordings to take from each genre")
    arguments = parser.parse_args()
    score, records, judged = scorer(arguments.data), {}, []
    for path in sorted(arguments.data.glob("naming/train/*.jsonl.gz")):
        every = read_records(path)
        records[path.name.removesuffix(".jsonl.gz")] = Random(0).sample(
            every, min(len(every), arguments.most)
        )
    examples = {genre: [example_of(record, genre) for record in each] for genre, each in records.items()}
    for group in range(arguments.groups):
        unseen = list(records)[group :: arguments.groups]
        resolver = trained_maxent(
            [each for genre in records if genre not in unseen for each in examples[genre]]
        )
        for genre in unseen:
            answers = best_names(resolver, examples[genre])
            print(f"{genre}: {json.dumps(score.name_scores(records[genre], answers))}", flush=True)
            judged += [
                (confidence, score.judge(name, example.names[who]) != "wrong")
                for example, answer in zip(examples[genre], answers, strict=True)
                for who, (name, confidence) in answer.items()
                if who in example.names
            ]
    print_calibration(judged)


if __name__ == "__main__":
    main()
