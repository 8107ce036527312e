import numpy as np
import pytest

from spkplug import SAMPLE_RATE, Transcription, UsageError, Word
from spkplug.testing import assert_conforms
from spkplug.testing.speech import make_speech
from spkplug_parakeet import ParakeetTranscriber
from spkplug_parakeet.decoding import decode
from spkplug_parakeet.recogniser import Recogniser
from spkplug_parakeet.transcriber import judged
from spkplug_parakeet.vocabulary import Token, Vocabulary, words_of

PIECES = [" Det", "ro", "it", "w", ".", " да", " da", " ", "7"]


class Scripted:
    """A stand-in for the networks: each frame holds its own tokens' scores, and lasts one frame."""

    def __init__(self, encode=None):
        self.encode = encode
        self.predictor = Still()

    def joint(self, frames):
        return frames, np.tile([0, 1], (len(frames), 1))


class Still:
    def __init__(self):
        self.shapes = {"state": ["batch", 1]}

    def __call__(self, tokens, state):
        return np.zeros((len(tokens), 1)), state


def frames(*choices):
    """From a {piece: probability} for each frame. None is the blank."""
    return np.log([[choice.get(piece, 1e-9) for piece in (*PIECES, None)] for choice in choices])


def heard(encoded, **settings):
    (tokens,) = decode(Scripted(), Vocabulary(PIECES, **settings), [encoded])
    return [word.text for word in words_of(tokens)]


def test_it_conforms(unchecked):
    assert_conforms(ParakeetTranscriber())


def test_many_batches_give_the_same_words_on_any_number_of_threads(unchecked):
    def transcribed(threads):
        audio = (make_speech() * (1 + number % 7) / 8 for number in range(90))
        return ParakeetTranscriber().transcribe(audio, np.array([[0, 270.0]]), "en", threads=threads).words

    words = transcribed(1)
    assert words == transcribed(3) and words[-1].end > 260


def test_a_name_wins_a_close_call_only():
    start = {" Det": 1}, {"ro": 1}
    assert heard(frames(*start, {"it": 0.95, "w": 0.05})) == ["Detroit"]
    assert heard(frames(*start, {"it": 0.95, "w": 0.05}), names=["Scott Detrow"]) == ["Detrow"]
    assert heard(frames(*start, {"it": 1, "w": 1e-5}), names=["Scott Detrow"]) == ["Detroit"]


def test_a_name_in_a_long_list_gains_less():
    encoded = frames({" Det": 1}, {"ro": 1}, {"it": 0.995, "w": 0.005})
    assert heard(encoded, names=["Detrow"]) == ["Detrow"]
    assert heard(encoded, names=["Detrow", *(f"Guest{number}" for number in range(1000))]) == ["Detroit"]


def test_a_label_that_is_no_name_gains_nothing():
    assert heard(frames({" da": 1}, {"it": 0.9, "w": 0.1}), names=["daw"]) == ["dait"]


def test_a_name_adds_no_word_to_silence():
    assert heard(frames({None: 0.6, " Det": 0.4}), names=["Detrow"]) == []


def test_a_language_rules_out_other_scripts():
    encoded = frames({" да": 0.7, " da": 0.3})
    assert [heard(encoded, language=code) for code in (None, "ru", "hr")] == [["да"], ["да"], ["da"]]


def test_late_punctuation_does_not_stretch_its_word():
    tokens = [Token(" da", 1, 2, 1.0), Token(".", 9, 1, 0.1), Token(" ", 12, 1, 1.0), Token("7", 13, 0, 0.5)]
    found = [(word.text, word.start, word.end, word.extra["probability"]) for word in words_of(tokens)]
    assert found == [("da.", 0.08, 0.24, 1.0), ("7", 0.96, pytest.approx(1.12), 0.5)]


@pytest.mark.parametrize(("probability", "texts"), [(0.9, ["Det", "da"]), (0.5, ["Det"])])
def test_skipped_speech_is_tried_again_and_kept_if_it_is_clear(probability, texts):
    def encode(samples):
        whole = len(samples) == 4 * SAMPLE_RATE
        return frames({" Det": 1}, {None: 1}) if whole else frames({None: 1}, {" da": probability})

    (words,) = Recogniser(Scripted(encode), Vocabulary(PIECES))(iter([np.ones(4 * SAMPLE_RATE, np.float32)]))
    assert [(word.text, round(word.start, 2)) for word in words] == list(zip(texts, (0, 0.16), strict=False))


def words(*probabilities):
    return tuple(Word("a", 2 * n, 2 * n + 1, extra={"probability": p}) for n, p in enumerate(probabilities))


def test_an_unknown_language_that_is_asked_for_points_to_whisper():
    with pytest.raises(UsageError, match=r"'ja'.*--transcriber whisper"):
        ParakeetTranscriber().check_language("ja")


def test_an_unknown_language_that_is_heard_gives_no_nonsense():
    found = judged(words(*[0.5] * 60), None)
    assert not found.words and "--transcriber whisper" in found.notices[0]
    assert len(judged(words(*[0.5] * 60), "en").words) == 60


def test_a_laugh_gives_neither_words_nor_advice():
    assert judged(words(0.4, 0.5), None) == Transcription(())


def test_a_passage_in_an_unknown_language_gets_a_notice_with_its_time():
    found = judged(words(*[0.98] * 50, *[0.5] * 25), None)
    assert len(found.words) == 75 and "25 of 75 words, first at 1:40" in found.notices[0]
    assert not judged(words(*[0.98] * 50, 0.2), None).notices
