"""What a start imports decides how long it takes."""

import subprocess
import sys

import pytest

import spkplug
import spkplug_lab

HEAVY = {
    *("av", "chardet", "cloudpickle", "distributed", "faker", "filelock", "httpx2", "jinja2"),
    *("joblib", "matplotlib", "onnx", "onnxruntime", "pandas", "pyannote", "rich", "scipy", "sklearn"),
    *("docx", "faster_whisper", "flask", "lxml", "rapidfuzz", "werkzeug"),
    *("threadpoolctl", "vowpalwabbit", "numpy.ma", "numpy.random"),
    *(
        "spkplug_align.assign",
        "spkplug_run.pipeline",
        "spkplug_media.decode",
        "spkplug_media.workers",
        "spkplug.testing",
        "spkplug_lab.corpus",
    ),
}


def imported_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(done.stderr.split())


@pytest.mark.parametrize("argument", ["--help", "list"])
def test_a_start_loads_every_plugin_and_nothing_heavy(argument):
    modules = imported_by(f"from spkplug.__main__ import main; sys.argv[1:] = [{argument!r}]; main()")
    assert {"spkplug_neural", "spkplug_names", "spkplug_lab"} <= modules
    assert not modules & HEAVY


def test_importing_the_package_leaves_numpy_until_its_threads_are_set():
    assert "numpy" not in imported_by("import spkplug.__main__")


@pytest.mark.parametrize("package", [spkplug, spkplug_lab])
def test_every_public_name_loads_and_none_is_hidden_by_its_module(package):
    assert len(package.__all__) > 10
    assert not [name for name in package.__all__ if isinstance(getattr(package, name), type(sys))]
