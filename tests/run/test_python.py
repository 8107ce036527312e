"""`spkplug.run` on what is in memory, and `spkplug.Pipeline`."""

import ast
import inspect
import io
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import attrs
import numpy as np
import pytest
from pyannote.core import Annotation

import spkplug
from spkplug import SAMPLE_RATE, Segment, Speaker
from spkplug_media.clips import wav_bytes
from spkplug_run.api import Options
from spkplug_run.drop_in import Diarization
from tone_voices import cli, labels, record, run, tone, tone_registry

SAMPLES = np.concatenate([tone(voice, 3) for voice in (5, 0, 10, 0, 5)]).astype(np.float32)
WHO = ["unknown_1", "unknown_2", "unknown_1"]
WHISPERX = {"segments": [{"start": 6, "end": 9, "text": "I am Ben Day."}], "language": "en"}
INPUTS = {
    "samples": lambda: (SAMPLES, SAMPLE_RATE),
    "stereo integers": lambda: (np.stack([SAMPLES * 32767] * 2, axis=1).astype(np.int16), SAMPLE_RATE),
    "waveform": lambda: {"waveform": SAMPLES[None], "sample_rate": SAMPLE_RATE},
    "file": lambda: io.BytesIO(wav_bytes(SAMPLES)),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_audio_in_memory_touches_no_disk(home, kind):
    assert labels(run(INPUTS[kind]())) == WHO
    assert list(home.parent.rglob("*")) == [home]


def test_the_cache_can_be_left_alone(home):
    record(home / "voices/Ada.wav", 5)
    assert labels(run(record(home / "ep.wav", 5), voices="voices", cache=False)) == ["Ada"]
    assert not (home.parent / "cache").exists()


@pytest.mark.parametrize("given", [SAMPLES, {"waveform": SAMPLES}, 3, (SAMPLE_RATE, SAMPLES)])
def test_anything_else_gets_a_clear_error(home, given):
    with pytest.raises(spkplug.SpkplugError, match=r"rate"):
        run(given)


def test_a_transcript_may_be_a_dict_or_a_result(home):
    as_result = spkplug.Result("other", (Segment(6, 9, text="I am Ben Day."),))
    for transcript in (WHISPERX, as_result):
        assert labels(run((SAMPLES, SAMPLE_RATE), transcript=transcript)) == ["Ben Day"]


def test_progress_is_reported_to_its_end(home):
    calls = []
    run((SAMPLES, SAMPLE_RATE), progress=lambda *call: calls.append(call))
    assert {("Diarizing audio", 0, 4), ("Diarizing audio", 4, 4), ("Processing", 1, 1)} <= set(calls)


def test_standard_input(home, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(wav_bytes(SAMPLES))))
    assert cli("run", "-", "--format", "json") == 0
    assert [each["speaker"] for each in json.loads(capsys.readouterr().out)["segments"]] == WHO


def test_every_option_is_a_typed_keyword():
    fields = {*attrs.fields_dict(spkplug.Settings), *attrs.fields_dict(spkplug.Components), "progress"}
    assert (
        set(inspect.signature(spkplug.run).parameters) - {"input"} == fields == set(Options.__annotations__)
    )


def test_a_pipeline_answers_as_pyannote_s_does(home):
    record(home / "voices/Ada.wav", 10)
    pipeline, steps = spkplug.Pipeline(voices="voices", registry=tone_registry()).to("cpu"), []

    def hook(step_name, step_artifact, file=None, total=None, completed=None):
        steps.append((step_name, completed, total))

    output = pipeline(INPUTS["waveform"]() | {"uri": "talk"}, num_speakers=None, min_speakers=1, hook=hook)
    assert isinstance(output, Annotation) and output.uri == "talk"
    turns = [
        (round(turn.start), label)
        for turn, _, label in output.speaker_diarization.itertracks(yield_label=True)
    ]
    assert turns == [(0, "unknown_1"), (6, "Ada"), (12, "unknown_1")]
    assert output.speaker_embeddings.argmax(axis=1).tolist() == [10, 5]
    assert output.serialize()["exclusive_diarization"][1] == {"start": 6, "end": 9, "speaker": "Ada"}
    assert steps[-1] == ("segmentation", 4, 4)
    assert len(pipeline(INPUTS["samples"](), max_speakers=1).labels()) == 1
    assert output.support().labels() == output.copy().labels() == ["Ada", "unknown_1"]


def test_the_exclusive_diarization_has_no_overlap_and_loses_no_time():
    segments = (Segment(0, 5, "a"), Segment(1, 2, "b"), Segment(4, 7, "b"))
    annotation = spkplug.Result("x", segments, (Speaker("a"), Speaker("b"))).to_annotation()
    exclusive = Diarization().update(annotation).exclusive_speaker_diarization
    assert [(*turn, label) for turn, _, label in exclusive.itertracks(yield_label=True)] == [
        (0, 5, "a"),
        (5, 7, "b"),
    ]


def test_threads_share_a_pipeline(home):
    pipeline = spkplug.Pipeline(registry=tone_registry())
    inputs = [(SAMPLES[: seconds * SAMPLE_RATE], SAMPLE_RATE) for seconds in (3, 9, 15) * 4]
    with ThreadPoolExecutor(4) as pool:
        assert [len(each) for each in pool.map(pipeline, inputs)] == [1, 2, 3] * 4


def test_no_shipped_plugin_reaches_another_through_the_public_names():
    """import-linter cannot see through the lazy table."""
    theirs = {name for name in spkplug.__all__ if not spkplug._MODULES[name].startswith("spkplug.")}
    for path in (Path(__file__).parents[2] / "plugins").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())) if "_pystruct" not in path.parts else ():
            if isinstance(node, ast.ImportFrom) and node.module == "spkplug":
                assert not theirs & {each.name for each in node.names}, path


def test_a_pipeline_uses_a_file_s_cast_but_not_its_subtitles(home):
    record(home / "voices/Ada.wav", 5)
    media = record(home / "ep.wav", 5, 10, subtitles=".srt")
    Path("ep.cast.txt").write_text("Ben\n")
    output = spkplug.Pipeline(voices="voices", registry=tone_registry())(media)
    assert (output.labels(), output.result.segments[0].text) == (["unknown_1", "unknown_2"], "")


def test_a_pipeline_s_output_writes_rttm_for_names_with_spaces(home):
    record(home / "voices/Ada Lovelace.wav", 5)
    output = spkplug.Pipeline(voices="voices", registry=tone_registry())(record(home / "my ep.wav", 5))
    output.write_rttm(file := io.StringIO())
    line = "SPEAKER my_ep 1 0.000 5.000 <NA> <NA> Ada_Lovelace <NA> <NA>\n"
    assert file.getvalue() == output.exclusive_speaker_diarization.to_rttm() == line
    assert output.to_lab() == "0.000 5.000 Ada_Lovelace\n"
    assert output.labels() == ["Ada Lovelace"]
