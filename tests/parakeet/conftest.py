import pytest

import parakeet_tiny
from spkplug_parakeet import building, installation


@pytest.fixture
def checkpoint(tmp_path, monkeypatch):
    """Tiny weights in `SPKPLUG_MODELS`, and an empty cache."""
    monkeypatch.setenv("SPKPLUG_MODELS", str(tmp_path))
    monkeypatch.setenv("SPKPLUG_CACHE", str(tmp_path / "cache"))
    paths = [tmp_path / each.file_name for each in (installation.CHECKPOINT, installation.TOKENIZER)]
    parakeet_tiny.write(*paths)
    return paths[0]


@pytest.fixture
def unchecked(checkpoint, monkeypatch):
    """Random weights cannot recognise the known clip."""
    monkeypatch.setattr(building, "check", lambda folder: None)
    return checkpoint


@pytest.fixture
def model(unchecked):
    return installation.loaded(installation.built_model())
