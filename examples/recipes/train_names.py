"""Train the shipped naming models.

    python examples/recipes/train_names.py CORPUS

CORPUS has one GENRE.jsonl.gz for each genre, with a recording on each line:
{"id": ..., "turns": [{"speaker": true name or null, "cluster": speaker id, "text": ...}]}.
"""

import argparse
import gzip
import json
from pathlib import Path
from typing import Any

import spkplug_names
from names_lists import collected_lists
from simulate_names import simulated
from simulate_names_broadcast import simulated_broadcasts
from spkplug import Conversation, Model, NamedConversation, Segment
from spkplug_names import Maxent, Ngram
from spkplug_names.lists import LISTS

# Simulated recordings for each real one. They are short, so they are a smaller share of the words.
SCENES, BROADCASTS = 0.5, 1.5


def read_records(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def example_of(record: dict[str, Any], genre: str) -> NamedConversation:
    turns = record["turns"]
    segments = tuple(Segment(None, None, turn["cluster"], turn["text"]) for turn in turns)
    conversation = Conversation(recording=f"{genre}/{record['id'].replace('/', '-')}", segments=segments)
    return NamedConversation(
        conversation, {turn["cluster"]: turn["speaker"] for turn in turns if turn["speaker"]}
    )


def read_corpus(corpus: Path) -> list[NamedConversation]:
    return [
        example_of(record, path.name.removesuffix(".jsonl.gz"))
        for path in sorted(corpus.glob("*.jsonl.gz"))
        for record in read_records(path)
    ]


def trained_maxent(examples: list[NamedConversation]) -> Maxent:
    scenes = simulated(examples, round(SCENES * len(examples)))
    broadcasts = simulated_broadcasts(examples, round(BROADCASTS * len(examples)))
    return Maxent().fit([*examples, *scenes, *broadcasts])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path(spkplug_names.__file__).parent / "models")
    arguments = parser.parse_args()
    LISTS.write_bytes(collected_lists())
    examples = read_corpus(arguments.corpus)
    arguments.output.mkdir(parents=True, exist_ok=True)
    Model(Ngram().fit(examples)).save(arguments.output / "ngram.zip")
    Model(trained_maxent(examples)).save(arguments.output / "maxent.zip")


if __name__ == "__main__":
    main()
