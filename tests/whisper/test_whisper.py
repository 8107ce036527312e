import os
from types import SimpleNamespace as Row

import numpy as np
import pytest

from spkplug import SAMPLE_RATE, ModelError, UnavailableError, UsageError
from spkplug.testing import assert_conforms
from spkplug.testing.speech import make_speech
from spkplug_whisper import WhisperTranscriber, models, transcriber

faster_whisper = pytest.importorskip("faster_whisper")
FOLDER = os.environ.get("SPKPLUG_TEST_WHISPER")


@pytest.fixture
def library(monkeypatch):
    """Stands in for the model. Each clip gives the next of `answers`: its pieces, and any other fields."""
    state = Row(answers=[], calls=[])

    def transcribe(audio, language, clip_timestamps, **settings):
        state.calls.append({"language": language, **settings})
        segments = []
        for clip in clip_timestamps:
            pieces, fields = state.answers.pop(0)
            at = clip["start"] + 1
            words = [Row(word=p, start=at + n, end=at + n + 1, probability=0.9) for n, p in enumerate(pieces)]
            usual = {"no_speech_prob": 0.1, "avg_logprob": -0.2, "compression_ratio": 1.2}
            segments.append(Row(seek=100 * clip["start"], words=words, **usual | fields))
        return segments, None

    model = Row(frames_per_second=100, supported_languages=["en", "ja", "no"])
    model.detect_language = lambda audio, **settings: ("ja", 0.99, [])
    monkeypatch.setattr(transcriber, "loaded", lambda name, threads: model)
    monkeypatch.setattr(faster_whisper, "BatchedInferencePipeline", lambda model: Row(transcribe=transcribe))
    return state


def transcribed(speech=((0, 20),), **more):
    return WhisperTranscriber().transcribe([np.ones(90 * SAMPLE_RATE, np.float32)], np.array(speech), **more)


def test_words_are_whole_and_on_the_recordings_clock(library):
    library.answers = [([" well", "-known", " ..."], {}), ([" 今日", "は"], {})]
    found = transcribed([(0, 20), (60.25, 80)], names=["Ada", "Ben"])
    assert [(word.text, word.start, word.end) for word in found.words] == [
        ("well-known", 1, 3),
        ("今日", 61, 62),
        ("は", 62, 63),
    ]
    assert found.language == "ja" and library.calls[0]["hotwords"] == "Ada, Ben"


def test_what_whisper_makes_up_for_noise_is_dropped(library):
    library.answers = [([" Thanks"], {"no_speech_prob": 0.9, "avg_logprob": -1.5})]
    assert transcribed().words == ()


def test_a_chunk_that_loops_is_decoded_again(library):
    library.answers = [([" la"] * 9, {"compression_ratio": 8}), ([" Fine."], {})]
    assert [word.text for word in transcribed().words] == ["Fine."]


def test_languages_go_by_their_iso_codes(library):
    library.answers = [([" Hei"], {})]
    assert transcribed(language="nb").language == "nb" and library.calls[0]["language"] == "no"
    with pytest.raises(UsageError, match="'xx'"):
        WhisperTranscriber().check_language("xx")
    with pytest.raises(UsageError, match="model small does not know"):
        transcribed(language="de")


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    with pytest.raises(UnavailableError, match=r"spkplug\[whisper\]"):
        WhisperTranscriber().prepare()


@pytest.mark.parametrize(
    ("model", "advice"),
    [
        ("smal", "none of: tiny"),
        ("./absent", "no folder"),
        (".", "Convert it"),
        ("tiny", "not be downloaded"),
    ],
)
def test_a_model_that_cannot_be_had_gets_advice(model, advice):
    with pytest.raises(UnavailableError, match=advice):
        WhisperTranscriber(model=model).prepare()


def test_a_folders_model_is_part_of_the_cache_key_and_may_be_damaged(tmp_path):
    for name in models.FILES:
        (tmp_path / name).write_text("")
    whisper = WhisperTranscriber(model=str(tmp_path))
    before = whisper.cache_key()
    (tmp_path / "model.bin").write_text("x")
    assert whisper.cache_key() != before
    with pytest.raises(ModelError, match="damaged"):
        whisper.transcribe([], np.zeros((0, 2)))


@pytest.mark.skipif(not FOLDER, reason="SPKPLUG_TEST_WHISPER does not name a model's folder")
def test_a_real_model_conforms_and_recognises():
    whisper = WhisperTranscriber(model=FOLDER)
    assert_conforms(whisper)
    found = whisper.transcribe([make_speech()], np.array([[0, 3.0]]))
    assert found.language == "en" and "flowers" in [word.text for word in found.words]
