"""How the recipe fares on shows that it never saw.

    python tests/benchmarks/naming_genres.py DATA GENRE...

DATA holds naming/train/*.jsonl.gz and the independent scorer bench/score.py. The model is trained without
the genres that are named, such as asr_awsbites, and scored on them. It takes as long as the recipe.
"""

import argparse
import json
from pathlib import Path

from naming import is_right, print_calibration, scorer

from train_names import example_of, read_corpus, read_records, trained_maxent


def best_names(resolver, examples):
    answers = (resolver.resolve(example.conversation) for example in examples)
    return [{who: (best.name, best.confidence) for who, (best, *_) in each.items()} for each in answers]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("genres", nargs="+")
    arguments = parser.parse_args()
    score, corpus, judged = scorer(arguments.data), arguments.data / "naming/train", []
    seen = [
        each
        for each in read_corpus(corpus)
        if each.conversation.recording.partition("/")[0] not in arguments.genres
    ]
    resolver = trained_maxent(seen)
    for genre in arguments.genres:
        records = read_records(corpus / f"{genre}.jsonl.gz")
        examples = [example_of(record, genre) for record in records]
        answers = best_names(resolver, examples)
        print(f"{genre}: {json.dumps(score.name_scores(records, answers))}", flush=True)
        judged += [
            (confidence, is_right(score, record, name, example.names[who]))
            for record, example, answer in zip(records, examples, answers, strict=True)
            for who, (name, confidence) in answer.items()
            if who in example.names
        ]
    print_calibration(judged)


if __name__ == "__main__":
    main()
