"""What every transcriber must do."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from spkplug.arrays import SAMPLE_RATE, Floats, Seconds
from spkplug.base.transcriber import Transcriber, Transcription
from spkplug.contracts import expect
from spkplug.errors import UsageError
from spkplug.testing.expect import alike, expect_untouched
from spkplug.testing.speech import make_speech

# A word may lie this far outside the speech, since recognisers add a margin.
SLACK: Seconds = 1.0
SPEECH = np.array([[2.0, 5.0], [9.0, 12.0]])


def _chunks() -> list[Floats]:
    """A sentence at each of `SPEECH`."""
    silence = np.zeros(2 * SAMPLE_RATE, np.float32)
    return [each.copy() for each in (silence, make_speech(), silence) * 2]


def _transcribed(
    transcriber: Transcriber, chunks: Sequence[Floats], speech: Floats, **more: Any
) -> Transcription:
    found = transcriber.transcribe((chunk.copy() for chunk in chunks), speech.copy(), **more)
    expect(isinstance(found, Transcription), "`transcribe` must return a `Transcription`.")
    duration, last = sum(map(len, chunks)) / SAMPLE_RATE, 0.0
    for word in found.words:
        expect(
            word.text and word.text == word.text.strip(), f"Strip the word {word.text!r}, or leave it out."
        )
        start, end = np.array([word.start, word.end], float)
        expect(start <= end, f"The word {word.text!r} needs a start, and an end that is not before it.")
        expect(last <= start, "The words must be in order of time.")
        expect(end <= duration + SLACK, "Times are seconds from the start of the stream, and lie inside it.")
        expect(
            ((speech[:, 0] - SLACK <= start) & (start <= speech[:, 1] + SLACK)).any(),
            f"The word {word.text!r} at {start:.1f} s is outside `speech`, where there must be no text.",
        )
        json.dumps(dict(word.extra))
        last = start
    return found


def typical_input(transcriber: Transcriber) -> None:
    found = _transcribed(transcriber, _chunks(), SPEECH)
    expect(found.words, "`transcribe` found no word in two clear sentences.")
    expect(
        found.language is None or 2 <= len(found.language) <= 3, "`language` must be a code, such as `en`."
    )


def empty_input(transcriber: Transcriber) -> None:
    """No samples, a few, and no speech."""
    for chunks in [], [np.zeros(10, np.float32)], _chunks():
        _transcribed(transcriber, chunks, np.zeros((0, 2)))
    _transcribed(transcriber, [np.zeros(10, np.float32)], np.array([[0, 10 / SAMPLE_RATE]]))


def speech_only(transcriber: Transcriber) -> None:
    _transcribed(transcriber, _chunks(), SPEECH[1:])


def overlapping_turns(transcriber: Transcriber) -> None:
    once = _transcribed(transcriber, _chunks(), SPEECH).words
    twice = _transcribed(transcriber, _chunks(), SPEECH.repeat(2, axis=0)).words
    expect(len(twice) <= len(once), "Turns in `speech` may overlap. Transcribe their union, once.")


def names_and_language(transcriber: Transcriber) -> None:
    """Any name is accepted, and so is a language that `check_language` lets pass."""
    _transcribed(transcriber, _chunks(), SPEECH, names=("Zoë O'Neill", "李娜", "A"))
    try:
        transcriber.check_language("en")
    except UsageError:
        return
    found = _transcribed(transcriber, _chunks(), SPEECH, language="en")
    expect(found.language in ("en", None), "Given a `language`, `transcribe` must not report another.")


def determinism(transcriber: Transcriber) -> None:
    first = _transcribed(transcriber, _chunks(), SPEECH)
    again = _transcribed(transcriber, np.array_split(np.concatenate(_chunks()), 13), SPEECH, threads=2)
    expect(alike(first, again), "`transcribe` must give one answer, whatever the chunks and threads.")


def untouched_inputs(transcriber: Transcriber) -> None:
    expect_untouched(transcriber.transcribe, _chunks(), SPEECH)


CHECKS = (
    typical_input,
    empty_input,
    speech_only,
    overlapping_turns,
    names_and_language,
    determinism,
    untouched_inputs,
)
