import pytest


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty working folder, with a cache of its own beside it."""
    monkeypatch.setenv("SPKPLUG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SPKPLUG_DEBUG", "1")
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    return tmp_path / "home"
