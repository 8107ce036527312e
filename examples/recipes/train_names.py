"""Train the shipped naming models.

    python examples/recipes/train_names.py CORPUS

CORPUS has one GENRE.jsonl.gz for each genre, with a recording on each line:
{"id": ..., "language": code, "turns": [{"speaker": true name or null, "cluster": speaker id, "text": ...}]}.
"""

import argparse
import gc
import gzip
import json
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any

import spkplug_names
from names_lists import collected_lists
from simulate_names import simulated
from simulate_names_broadcast import simulated_broadcasts
from simulate_names_talk import simulated_talks
from spkplug import Conversation, Model, NamedConversation, Segment
from spkplug_names import Maxent, Ngram
from spkplug_names.lists import LISTS

# Simulated recordings are short, so they are a small share of the words.
SCENES, BROADCASTS, TALKS = 400, 1500, 1750
# A genre gives whole recordings up to this many words. More of one show adds time and nothing else.
MAX_WORDS = {"changelog": 1_200_000, "planet_money": 600_000, "cnn_tonight": 750_000, "asr_kiosk_de": 500_000}
MAX_WORDS_OF_OTHERS = 230_000


def read_records(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def example_of(record: dict[str, Any], genre: str) -> NamedConversation:
    turns = record["turns"]
    segments = tuple(Segment(None, None, turn["cluster"], turn["text"]) for turn in turns)
    conversation = Conversation(
        recording=f"{genre}/{record['id'].replace('/', '-')}",
        segments=segments,
        language=record.get("language", "en"),
    )
    return NamedConversation(
        conversation, {turn["cluster"]: turn["speaker"] for turn in turns if turn["speaker"]}
    )


def sampled(records: list[dict[str, Any]], genre: str) -> list[dict[str, Any]]:
    shuffled = Random(0).sample(records, len(records))
    words = accumulate(sum(len(turn["text"].split()) for turn in each["turns"]) for each in shuffled)
    return [
        each
        for each, total in zip(shuffled, words, strict=True)
        if total <= MAX_WORDS.get(genre, MAX_WORDS_OF_OTHERS)
    ]


def read_corpus(corpus: Path) -> list[NamedConversation]:
    genres = {path.name.removesuffix(".jsonl.gz"): path for path in sorted(corpus.glob("*.jsonl.gz"))}
    return [
        example_of(record, genre)
        for genre, path in genres.items()
        for record in sampled(read_records(path), genre)
    ]


def trained_maxent(examples: list[NamedConversation]) -> Maxent:
    english = [each for each in examples if each.conversation.language == "en"]
    scenes = [
        *simulated(english, SCENES),
        *simulated_broadcasts(english, BROADCASTS),
        *simulated_talks(english, TALKS),
    ]
    return Maxent().fit([*examples, *scenes])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path(spkplug_names.__file__).parent / "models")
    arguments = parser.parse_args()
    # Training holds millions of small objects, which the collector would scan again and again.
    gc.disable()
    LISTS.write_bytes(collected_lists())
    examples = read_corpus(arguments.corpus)
    arguments.output.mkdir(parents=True, exist_ok=True)
    Model(trained_maxent(examples)).save(arguments.output / "maxent.zip")
    Model(Ngram().fit(examples)).save(arguments.output / "ngram.zip")


if __name__ == "__main__":
    main()
