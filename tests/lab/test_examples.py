"""The example plugin, the example script and the tutorial, as a reader would run them."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import spkplug
import spkplug_lab.comparison
from lab_corpus import lab_registry
from spkplug.testing import assert_conforms

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "examples" / "demo"


def test_the_viterbi_package_installs_and_works_in_every_command(tmp_path):
    site = tmp_path / "site"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--quiet"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", site]
    subprocess.run([*install, ROOT / "examples" / "spkplug-viterbi"], check=True, capture_output=True)

    def command(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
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


@pytest.mark.usefixtures("_with_tones")
def test_the_tutorial(corpus, monkeypatch, capsys):
    monkeypatch.chdir(corpus[0].parent)
    monkeypatch.setattr(
        spkplug.Components,
        "default",
        lambda self, kind: {"extractor": "tones"}.get(kind) or self.registry.in_role(kind, "default"),
    )
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "plugins.md").read_text("utf-8"), re.DOTALL)
    module = type(sys)("tutorial")
    exec("\n".join(blocks), vars(module))
    tables = capsys.readouterr().out
    assert "sticky " in tables
    assert "searn-easy-first+recent-talk " in tables
    registry = spkplug.Registry()
    registry.add("tutorial", lambda: module)
    assert (list(registry.of_kind("labeler")), list(registry.of_kind("template")), registry.broken) == (
        ["sticky"],
        ["recent-talk"],
        {},
    )
    module.test_conformance()
