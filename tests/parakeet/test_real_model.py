"""The real recogniser on the demo. It downloads 2.5 GB into the user's cache, so it runs only on request."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

import spkplug
from spkplug.testing import assert_conforms
from spkplug_parakeet import ParakeetTranscriber
from spkplug_parakeet.installation import built_model

pytestmark = pytest.mark.skipif(
    os.environ.get("SPKPLUG_TEST_TRANSCRIBER") != "1", reason="SPKPLUG_TEST_TRANSCRIBER is not 1"
)
DEMO = Path(__file__).parents[2] / "examples" / "demo"
# Read before the fixtures seal the tests off from the network and the user's folders.
USERS_CACHE, USERS_MODELS = str(spkplug.cache_folder()), os.environ.get("SPKPLUG_MODELS", "")


@pytest.fixture(autouse=True)
def _real_model(tmp_path, monkeypatch):
    with monkeypatch.context() as unsealed:
        unsealed.delenv("HF_HUB_OFFLINE")
        unsealed.setenv("SPKPLUG_CACHE", USERS_CACHE)
        unsealed.setenv("SPKPLUG_MODELS", USERS_MODELS)
        folder = built_model()
    (tmp_path / "networks").mkdir()
    (tmp_path / "networks" / folder.name).symlink_to(folder)
    monkeypatch.setenv("SPKPLUG_CACHE", str(tmp_path))


def plain(result):
    return re.findall(r"[\w']+", " ".join(segment.text for segment in result.segments).lower())


def test_the_demo_becomes_a_named_transcript(tmp_path):
    audio = shutil.copy(DEMO / "scene.opus", tmp_path)
    result = spkplug.run(audio, voices=DEMO / "voices", extractor="gmm", transcribe=True)
    said = plain(spkplug.read(DEMO / "scene.srt"))
    assert Levenshtein.distance(plain(result), said) < 0.1 * len(said)
    reference, labels = spkplug.read(DEMO / "scene.rttm"), result.labels()
    right = [
        any(
            start <= (word.start + word.end) / 2 <= end
            and spkplug.name_key(who) == labels[word.speaker].lower()
            for start, end, who in reference.turns()
        )
        for segment in result.segments
        for word in segment.words
    ]
    assert np.mean(right) > 0.95


def test_it_conforms():
    assert_conforms(ParakeetTranscriber())
