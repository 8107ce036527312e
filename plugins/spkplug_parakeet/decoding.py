"""Greedy decoding of a token-and-duration transducer (TDT), for several chunks in step."""

from collections.abc import Sequence

import numpy as np

from spkplug import Floats
from spkplug_parakeet.model import Model
from spkplug_parakeet.vocabulary import Token, Vocabulary

MAX_TOKENS_PER_FRAME = 10


def decode(model: Model, vocabulary: Vocabulary, encoded: Sequence[Floats]) -> list[list[Token]]:
    """Each chunk's tokens. A step costs little more for eight chunks than for one."""
    blank, count = len(vocabulary.pieces), len(encoded)
    frames, lengths = np.concatenate(encoded), np.array([len(each) for each in encoded])
    firsts = np.cumsum(lengths) - lengths
    at, emitted_here = np.zeros(count, int), np.zeros(count, int)
    state = np.zeros((count, model.predictor.shapes["state"][1]), np.float32)
    prediction, state = model.predictor(np.full(count, blank, np.int64), state)
    found: list[list[Token]] = [[] for _ in encoded]
    words = [""] * count
    while len(rows := np.flatnonzero(at < lengths)):
        scores, durations = model.joint(frames[firsts[rows] + at[rows]] + prediction[rows])
        steps = durations.argmax(axis=1)
        # Whether anything is said is the model's choice alone, so favoured names add no words to silence.
        emits = scores.argmax(axis=1) != blank
        tokens = []
        for row, row_scores, step in zip(rows[emits], scores[emits], steps[emits].tolist(), strict=True):
            tokens.append(token := vocabulary.best(row_scores[:blank], words[row]))
            piece = vocabulary.pieces[token]
            words[row] = piece if piece.startswith(" ") else words[row] + piece
            found[row].append(Token(piece, int(at[row]), step, float(np.exp(row_scores[token]))))
        if tokens:
            moved = rows[emits]
            prediction[moved], state[moved] = model.predictor(np.array(tokens, np.int64), state[moved])
        emitted_here[rows] += 1
        steps = np.maximum(steps, ~emits | (emitted_here[rows] >= MAX_TOKENS_PER_FRAME))
        emitted_here[rows[steps > 0]] = 0
        at[rows] += steps
    return found
