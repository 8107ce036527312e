import json
import os
import subprocess
import sys
from pathlib import Path

import attrs
import pytest

import spkplug
from spkplug import Components, Model, UsageError
from tone_voices import Plain, Tones, cli, labels, record, tone_registry, write_transcript

ASCII = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


class Hello(spkplug.Command):
    """Say 100% hello."""

    name = "hello"

    def configure(self, parser):
        parser.add_argument("who")

    def run(self, arguments, registry):
        print("hello", arguments.who)
        if not arguments.who.isalpha():
            raise ValueError(arguments.who)
        return 0


class Unconfigurable(Hello):
    name = "bad"

    def configure(self, parser):
        raise RuntimeError("no such luck")


class Usurper(Hello):
    name = "list"


def test_a_plugin_s_broken_command_breaks_nothing_else(capsys, monkeypatch):
    monkeypatch.delenv("SPKPLUG_DEBUG", raising=False)
    registry = tone_registry(Hello, Unconfigurable, Usurper)
    assert cli("hello", "Ada", registry=registry) == cli("--help", registry=registry) == 0
    assert {"Ada", "100%", "enroll"} <= set(capsys.readouterr().out.split())
    assert cli("list", "--json", registry=registry) == 0
    assert [each["name"] for each in json.loads(capsys.readouterr().out)["broken"]] == [
        "command bad",
        "command list",
    ]
    assert cli("bad", registry=registry) == cli("hello", "0", registry=registry) == 1
    errors = capsys.readouterr().err
    assert "no such luck" in errors
    assert "command hello failed: ValueError" in errors


def test_list_shows_each_component_with_its_options(capsys):
    assert cli("list", "--json") == 0
    listed = json.loads(capsys.readouterr().out)
    assert list(listed) == [
        "extractors",
        "labelers",
        "templates",
        "transcribers",
        "resolvers",
        "formats",
        "broken",
    ]
    assert listed["extractors"][0]["options"][0]["name"] == "floor"
    assert cli("list") == 0
    assert "floor=1.0" in capsys.readouterr().out


def test_a_transcript_run_in_an_ascii_locale_writes_utf8_and_imports_nothing_heavy(home):
    write_transcript(home / "talk.json", [("Zoë 李", "Hello there.")])
    command = [sys.executable, "-X", "importtime", "-m", "spkplug", "run", "talk.json", "--format", "txt"]
    done = subprocess.run(command, env=ASCII, capture_output=True, check=True)
    assert "Zoë 李" in done.stdout.decode()
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "numpy" in imported
    assert not imported & {"av", "onnxruntime", "sklearn", "scipy", "joblib", "rich", "distributed"}


def test_names_and_file_names_survive_an_ascii_locale(home):
    record(home / "voices/Zoë/1.wav", 5)
    record(home / "épisode.wav", 5, 10)
    script = """if True:
        import sys
        from tone_voices import cli
        _, media, name = sys.argv
        cli("run", media, "--voices", "voices", "-o", "x.json")
        cli("enroll", "x.json", "unknown_2", name, "--voices", "voices")
        cli("run", media, "--voices", "voices", "--cast", name, "-o", "y.json")"""
    environment = ASCII | {"PYTHONPATH": os.pathsep.join(sys.path), "SPKPLUG_CACHE": str(home / "cache")}
    subprocess.run([sys.executable, "-c", script, "épisode.wav", "李雷"], env=environment, check=True)
    first, second = spkplug.read("x.json"), spkplug.read("y.json")
    assert (first.recording, labels(first)[0], labels(second)[1]) == ("épisode", "Zoë", "李雷")
    assert list(home.glob("voices/李雷/*.wav"))


@attrs.frozen(kw_only=True, slots=False)
class Recent(spkplug.HistoryTemplate):
    name = "recent"
    k: int = 2

    def features(self, observations, history, positions):
        raise NotImplementedError


@attrs.frozen(kw_only=True, slots=False)
class Learner(Plain):
    name = "searn-easy-first"
    role = "default"
    needs_training = True
    default_templates = ("recent",)
    rate: float = 0.1

    @classmethod
    def shipped_model(cls, extractor):
        return Path("shipped.zip") if extractor == "neural" else None


class Other(Tones):
    name = "other"


@pytest.fixture
def choose(home):
    Model(Learner(rate=0.5, weights={"w": 1}, templates=(Recent(k=3),)), Tones(floor=2.0)).save("shipped.zip")

    def labeler(**choices):
        components = Components(registry=tone_registry(Learner, Recent, Other), **choices)
        return components.create_labeler(components.create_extractor())

    return labeler


def test_the_default_labeler_gets_its_shipped_model(choose):
    labeler = choose()
    assert (labeler.weights, labeler.rate, labeler.templates) == ({"w": 1}, 0.5, (Recent(k=3),))
    assert choose(options={"labeler.rate": "0.2"}).rate == 0.2
    assert choose(labeler=Learner(weights={"w": 2})).weights == {"w": 2}


def test_without_a_model_that_fits_the_user_is_pointed_to_train(choose, caplog):
    assert choose(extractor="other").name == "baseline"
    assert "spkplug train" in caplog.text
    with pytest.raises(UsageError, match="spkplug train CORPUS --labeler searn-easy-first --extractor other"):
        choose(extractor="other", labeler="searn-easy-first")
    with pytest.raises(UsageError, match="other templates"):
        choose(options={"template.k": "9"})


def test_a_model_brings_its_extractor_and_refuses_another(choose):
    registry = tone_registry(Learner, Recent)
    assert Components(model="shipped.zip", registry=registry).create_extractor() == Tones(floor=2.0)
    with pytest.raises(UsageError, match="made for the extractor neural, not other"):
        choose(model="shipped.zip", extractor="other")
