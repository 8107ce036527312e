"""Build the 8-bit graphs from NVIDIA's checkpoint, and check that they recognise a known clip."""

import json
from pathlib import Path

from spkplug import ModelError
from spkplug.testing.speech import SENTENCE, make_speech
from spkplug_parakeet import conformer, transducer
from spkplug_parakeet.checkpoint import Checkpoint
from spkplug_parakeet.decoding import decode
from spkplug_parakeet.graph import Graph
from spkplug_parakeet.model import VOCABULARY, WEIGHTS, Model
from spkplug_parakeet.vocabulary import Vocabulary, words_of


def build(checkpoint: Path, tokenizer: Path, folder: Path) -> None:
    weights = Checkpoint(checkpoint)
    with (folder / WEIGHTS).open("wb") as file:
        for network in conformer.subsampler, conformer.encoder, transducer.predictor, transducer.joint:
            graph = Graph(file)
            graph.save(folder / f"{network.__name__}.onnx", network(graph, weights))
    numbers = json.loads(tokenizer.read_text("utf-8"))["model"]["vocab"]
    pieces = [
        "" if each.startswith("<") else each.replace("▁", " ") for each in sorted(numbers, key=numbers.get)
    ]
    (folder / VOCABULARY).write_text(json.dumps(pieces), "utf-8")


def check(folder: Path) -> None:
    model = Model(folder)
    (tokens,) = decode(model, Vocabulary(model.pieces), [model.encode(make_speech())])
    heard = " ".join(word.text for word in words_of(tokens))
    if _letters(heard) != _letters(SENTENCE):
        raise ModelError(
            f"The Parakeet model that was just built hears {heard[:80]!r} in a clip that says {SENTENCE!r}, "
            "so it is not used. Check the files in SPKPLUG_MODELS, if any, and upgrade onnxruntime."
        )


def _letters(text: str) -> list[str]:
    return [letter for letter in text.lower() if letter.isalpha()]
