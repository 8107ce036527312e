"""The main job, end to end, with each extractor's shipped models."""

from pathlib import Path

import numpy as np
import pytest

import spkplug
from spkplug.spans import covered
from spkplug_media.clips import wav_bytes

DEMO = Path(__file__).parents[1] / "examples" / "demo"
SCENE, VOICES = DEMO / "scene.opus", DEMO / "voices"
PEOPLE = ["Nora Finch", "Oscar Bramble", "Iris Wexford"]


@pytest.fixture(params=["gmm", "neural"])
def extractor(request):
    if request.param == "neural":
        request.getfixturevalue("neural_models")
    return request.param


@pytest.fixture
def audio_alone(tmp_path):
    (tmp_path / SCENE.name).write_bytes(SCENE.read_bytes())
    return tmp_path / SCENE.name


def spans_of(result, label):
    labels = result.labels()
    wanted = spkplug.name_key(label)
    return np.array(
        [turn[:2] for turn in result.turns() if spkplug.name_key(labels[turn[2]]) == wanted]
    ).reshape(-1, 2)


def share(result, label, person):
    """Of the person's speech, what bears the label."""
    truth = spans_of(spkplug.read(DEMO / "scene.rttm"), person)
    return covered(truth, spans_of(result, label)).sum() / np.diff(truth).sum()


def test_everyone_is_named_by_voice(extractor, audio_alone):
    result = spkplug.run(audio_alone, voices=VOICES, extractor=extractor)
    assert result.pipeline["labeler"] == "searn-easy-first"
    assert [speaker.label for speaker in result.speakers] == PEOPLE
    assert min(share(result, person, person) for person in PEOPLE) > 0.85


@pytest.mark.parametrize("enrolled", PEOPLE)
def test_strangers_get_no_enrolled_name(extractor, audio_alone, enrolled):
    result = spkplug.run(audio_alone, voices=VOICES, cast=[enrolled], extractor=extractor)
    assert share(result, enrolled, enrolled) > 0.85
    assert max(share(result, enrolled, person) for person in PEOPLE if person != enrolled) < (
        0.07 if extractor == "gmm" else 0.04
    )


def test_without_clips_the_words_name_everyone(extractor):
    result = spkplug.run(SCENE, extractor=extractor)
    assert [(speaker.name, speaker.source) for speaker in result.speakers] == [
        (name, "text") for name in PEOPLE
    ]


@pytest.mark.parametrize("sound", ["silence", "beeps", "chords"])
def test_sound_without_speech_gives_an_empty_result(extractor, tmp_path, sound):
    times = np.arange(20 * spkplug.SAMPLE_RATE) / spkplug.SAMPLE_RATE
    roots = 220 * 2 ** (np.random.default_rng(0).integers(12, size=40)[(2 * times).astype(int)] / 12)
    notes = sum(
        np.sin(2 * np.pi * roots * step * n * times) / n for step in (1, 1.26, 1.5) for n in (1, 2, 3)
    )
    samples = {
        "silence": 0 * times,
        "beeps": 0.3 * np.sin(2 * np.pi * 440 * times) * (times % 1 < 0.6),
        "chords": 0.1 * notes * np.exp(-6 * (times % 0.5)),
    }
    (tmp_path / "sound.wav").write_bytes(wav_bytes(samples[sound]))
    assert spkplug.run(tmp_path / "sound.wav", voices=VOICES, extractor=extractor).segments == ()


def test_without_the_neural_models_the_default_run_goes_on_with_gmm(caplog):
    result = spkplug.run(SCENE, voices=VOICES)
    assert result.pipeline["extractor"] == "gmm" and "gmm" in caplog.text
    assert [speaker.name for speaker in result.speakers] == PEOPLE
