import json

import pytest

from lab_corpus import lab_registry, write_corpus
from spkplug.cli.main import main


@pytest.fixture(autouse=True)
def _own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SPKPLUG_CACHE", str(tmp_path_factory.getbasetemp() / "lab-cache"))


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """The folders of episodes and of voices. Leave them as they are."""
    return write_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture
def command(capsys):
    """Run spkplug; give its output, parsed if it is JSON, and its notices."""

    def run(*arguments, status=0, plugins=()):
        actual = main([str(each) for each in arguments], lab_registry(*plugins))
        out, err = capsys.readouterr()
        assert actual == status, err
        return json.loads(out) if out.startswith("{") else out, err

    return run
