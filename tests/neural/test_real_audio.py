"""Error rates of the default path on labelled recordings, which do not ship with the project."""

from pathlib import Path

import numpy as np
import pytest

import spkplug
from spkplug.spans import covered
from spkplug_media.clips import wav_bytes
from spkplug_neural import NeuralExtractor

SHARED = Path(__file__).parents[3] / "shared"
INTERVIEW = "bench/sarawak/episodes/SM_FF_JENGKEK_001.opus"


@pytest.fixture
def shared(neural_models):
    folder = next((each for each in (SHARED, neural_models.parent) if (each / "bench").is_dir()), None)
    return folder or pytest.skip("../shared is absent")


def errors(result, path):
    """The shares of the reference's speech that are missed, and that go to another speaker."""

    def by_speaker(turns):
        return [
            np.array([turn[:2] for turn in turns if turn[2] == who]) for who in {turn[2] for turn in turns}
        ]

    truth, found = by_speaker(spkplug.read(path.with_suffix(".rttm")).turns()), by_speaker(result.turns())
    together = np.array([[covered(person, speaker).sum() for speaker in found] for person in truth])
    assert len(set(together.argmax(axis=1))) == len(truth) == (together.sum(axis=0) > 1).sum()
    speech, detected = np.diff(np.vstack(truth)).sum(), covered(np.vstack(truth), np.vstack(found)).sum()
    return 1 - detected / speech, (detected - together.max(axis=1).sum()) / speech


@pytest.mark.parametrize("recording", [INTERVIEW, "faults/alike.mp3"])
def test_two_similar_women_are_two_speakers(shared, recording):
    missed, confused = errors(spkplug.run(shared / recording, extractor="neural"), shared / recording)
    assert missed < 0.15 and confused < 0.04


def test_a_real_dialogue_in_the_telephone_band(shared, tmp_path):
    path = shared / "bench/dialogues/episodes/a1-study-tips.opus"
    samples = spkplug.Audio(path).samples()
    hertz = np.fft.rfftfreq(len(samples), 1 / spkplug.SAMPLE_RATE)
    call = np.fft.irfft(np.fft.rfft(samples) * ((hertz > 300) & (hertz < 3400)))
    (tmp_path / "call.wav").write_bytes(wav_bytes(call))
    missed, confused = errors(spkplug.run(tmp_path / "call.wav", extractor="neural"), path)
    assert missed < 0.15 and confused < 0.04


def test_the_released_searn_model_still_reads_the_evidence(shared):
    """It names no columns, so it relies on their order and meaning."""
    model, demo = (
        spkplug.Model.load(shared / "released/searn.model"),
        Path(__file__).parents[2] / "examples/demo",
    )
    assert model.extractor == NeuralExtractor()
    result = spkplug.run(demo / "scene.opus", voices=demo / "voices", model=model)
    assert [(each.name, each.source) for each in result.speakers] == [
        (name, "voice") for name in ("Nora Finch", "Oscar Bramble", "Iris Wexford")
    ]
