import os
from pathlib import Path

import pytest

from spkplug_neural.downloads import SEGMENTATION, SPEAKER

os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(Path(__file__).with_name("no-such-hub-cache")))

MODELS = Path(os.environ.get("SPKPLUG_MODELS") or Path(__file__).parents[2] / "shared" / "models")


@pytest.fixture(scope="session", autouse=True)
def _sealed(tmp_path_factory):
    """No test touches the network, the user's cache, or their models."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPKPLUG_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("SPKPLUG_MODELS", raising=False)
        yield


@pytest.fixture
def neural_models(monkeypatch):
    if not all((MODELS / each.file_name).is_file() for each in (SEGMENTATION, SPEAKER)):
        pytest.skip("SPKPLUG_MODELS does not hold the neural models")
    monkeypatch.setenv("SPKPLUG_MODELS", str(MODELS))
    return MODELS


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty working folder, with a cache of its own beside it."""
    monkeypatch.setenv("SPKPLUG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SPKPLUG_DEBUG", "1")
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    return tmp_path / "home"
