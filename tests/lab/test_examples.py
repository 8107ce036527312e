"""The example plugin, the example script and the tutorial, as a reader would run them."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import spkplug
import spkplug_lab.comparison
from lab_corpus import ToneExtractor, lab_registry
from spkplug.testing import assert_conforms
from spkplug_crf.loader import FOLDER

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "examples" / "demo"


def test_the_viterbi_package_installs_and_works_in_every_command(tmp_path):
    site = tmp_path / "site"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--quiet"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", site]
    subprocess.run([*install, ROOT / "examples" / "spkplug-viterbi"], check=True, capture_output=True)

    def command(*arguments):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *sys.path])}
        done = subprocess.run(
            [sys.executable, "-m", "spkplug", *arguments],
            env=environment,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "viterbi" in [each["name"] for each in json.loads(command("list", "--json"))["labelers"]]
    assert "passed" in command("check", "viterbi")
    chosen = ("--voices", DEMO / "voices", "--extractor", "gmm", "--labeler", "viterbi")
    result = json.loads(command("run", DEMO / "scene.opus", *chosen, "--format", "json"))
    assert result["pipeline"]["labeler"] == "viterbi"
    assert {"Nora Finch", "Oscar Bramble", "Iris Wexford"} <= {each["name"] for each in result["speakers"]}
    (row,) = json.loads(command("compare", DEMO, "--test", DEMO, *chosen, "--json"))["systems"]
    assert row["name"] == "viterbi"
    assert row["confusion"] < 20


@pytest.fixture
def _with_tones(monkeypatch):
    monkeypatch.setattr(spkplug_lab.comparison, "default_registry", lab_registry)


@pytest.mark.usefixtures("_with_tones")
def test_the_template_script(corpus, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["compare_template.py", *map(str, corpus), "tones"])
    script = runpy.run_path(str(ROOT / "examples" / "compare_template.py"), run_name="__main__")
    assert "searn-left-to-right+same-as-last-labels " in capsys.readouterr().out
    assert_conforms(script["SameAsLastLabels"]())


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    subprocess.run([sys.executable, DEMO / "make_corpus.py", folder], check=True)
    return folder


def test_the_tutorial(trial, monkeypatch, capsys):
    monkeypatch.chdir(trial)
    blocks = [each for each in python_blocks("plugins.md") if "class Spectral" not in each]
    module = type(sys)("tutorial")
    module.Spectral = ToneExtractor
    exec("\n".join(blocks), vars(module))
    tables = capsys.readouterr().out
    assert "sticky " in tables
    assert "searn-easy-first+recent-talk " in tables
    registry = spkplug.Registry()
    registry.add("tutorial", lambda: module)
    assert [list(registry.of_kind(kind)) for kind in ("labeler", "template", "extractor")] == [
        ["sticky"],
        ["recent-talk"],
        ["tones"],
    ]
    module.test_conformance()


@pytest.mark.usefixtures("neural_models")
def test_the_tutorials_embedding_model(trial, monkeypatch, capsys):
    monkeypatch.chdir(trial)
    (block,) = (each for each in python_blocks("plugins.md") if "class Spectral" in each)
    exec(block, {"np": np, "compare": spkplug_lab.compare})
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if "/baseline" in line]
    assert [row[0] for row in rows[:2]] == ["neural/baseline", "spectral/baseline"]
    assert float(rows[0][1]) < float(rows[1][1])


@pytest.mark.skipif(not (FOLDER / "__init__.py").exists(), reason="built without pystruct")
@pytest.mark.usefixtures("_with_tones")
def test_the_researchers_guide(corpus, monkeypatch):
    monkeypatch.chdir(corpus[0].parent)
    monkeypatch.setattr(spkplug.Components, "default", lambda self, kind: "tones")
    exec(python_blocks("research.md")[0], names := {})
    assert names["comparison"]["likeliest"].score < 50
