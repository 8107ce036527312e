import os
from pathlib import Path

import pytest

from spkplug_neural.downloads import SEGMENTATION, SPEAKER

MODELS = Path(os.environ.get("SPKPLUG_MODELS") or Path(__file__).parents[2] / "shared" / "models")


@pytest.fixture(scope="session", autouse=True)
def _sealed(tmp_path_factory):
    """No test touches the network, the user's cache, or their models."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPKPLUG_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hub")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.delenv("SPKPLUG_MODELS", raising=False)
        yield


@pytest.fixture
def neural_models(monkeypatch):
    if not all((MODELS / each.file_name).is_file() for each in (SEGMENTATION, SPEAKER)):
        pytest.skip("SPKPLUG_MODELS does not hold the neural models")
    monkeypatch.setenv("SPKPLUG_MODELS", str(MODELS))
    return MODELS
