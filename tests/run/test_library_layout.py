"""Voice folders as people really lay them out."""

from pathlib import Path

import attrs
import numpy as np
import pytest

import spkplug
from edit_helpers import ADA, BEN, CY, edit
from spkplug_voices.voiceprints import WORTH_CACHING
from tone_voices import Tones, cli, labels, record, run


def library(**clips):
    for path, voice in clips.items():
        record(Path(f"{path}.wav"), voice)


def names(voices="voices", **options):
    return labels(run(record(Path("ep.wav"), ADA, BEN), voices=voices, **options))


def test_a_library_inside_the_given_folder_is_found(home):
    library(**{"nest/voices/Ada/clip": ADA})
    assert cli("run", record(home / "ep.wav", ADA, BEN), "--voices", "nest", "-o", "out") == 0
    assert cli("enroll", "out/ep.json", "unknown_2", "Ben", "--voices", "nest") == 0
    assert names("nest") == names("nest/voices") == ["Ada", "Ben"]


@pytest.mark.parametrize(
    "clips",
    [
        {"top/in/ada/clip": ADA, "top/in/ben/clip": BEN},
        {"top/in/Ada Lovelace": ADA, "top/in/Ben Day": BEN, "top/Cy": CY},
        {"top/in/Ada/clip": ADA, "top/in/Ben/clip": {ADA: 0.7, BEN: 1.0}},
        {"top/voices/Ada": ADA, "top/shows/ep": CY},
    ],
)
def test_a_folder_too_high_is_refused(home, clips):
    library(**clips)
    with pytest.raises(spkplug.UsageError, match=r"would be one person.* Give --voices top.(in|voices),"):
        names("top")


@pytest.mark.parametrize(
    "clips",
    [
        ["clip"],
        ["kitchen"],
        ["1"],
        ["Kitchen", "Argument"],
        ["learned/a"],
        ["ep-49a61efa-15s"],
        ["a/x", "b/x"],
    ],
)
def test_one_person_s_folder_is_refused(home, clips):
    library(**{f"all/Ada Lovelace/{each}": ADA for each in clips})
    with pytest.raises(spkplug.UsageError, match="give the folder that holds it"):
        names("all/Ada Lovelace")


@pytest.mark.parametrize(
    ("clips", "expected"),
    [
        ({"Ada/Series One/a": ADA, "Ada/Series Two/a": ADA, "Ada/Series Three/a": CY}, ["Ada", "unknown_2"]),
        ({"ada": ADA, "ben": BEN}, ["ada", "ben"]),
        ({"Speaker 1": ADA, "Speaker 2": BEN}, ["Speaker 1", "Speaker 2"]),
        ({"My": ADA, "clip": BEN}, ["My", "unknown_2"]),
        ({"Agent 47": ADA, "Ben - Copy": BEN}, ["Agent 47", "Ben"]),
        ({"Ada": ADA, "Ada (2)": BEN}, ["Ada", "Ada (2)"]),
        ({"Ada 1": ADA, "Ada 2": ADA, "Ben/a": BEN, "Ben - Copy (2)": BEN}, ["Ada", "Ben"]),
        ({"Ada": ADA, "Ada (2)": ADA, "ada_3": ADA}, ["Ada", "unknown_2"]),
    ],
)
def test_who_the_clips_are(home, clips, expected):
    library(**{f"Big Band/{path}": voice for path, voice in clips.items()})
    assert names("Big Band") == expected


def test_numbered_clips_are_one_person_to_a_cast_and_to_a_renaming(home, caplog):
    library(**{"voices/Ada 1": ADA, "voices/Ada 2": ADA})
    assert names(cast="Ada", output="out") == ["Ada", "unknown_2"]
    assert not [each for each in caplog.messages if "Ada" in each]
    edit("name", "Ada", "Ada King", "--voices", "voices")
    assert sorted(each.name for each in Path("voices").glob("*.wav")) == ["Ada King 1.wav", "Ada King 2.wav"]


def test_a_large_library_s_voiceprints_are_cached_until_the_extractor_changes(home, monkeypatch):
    library(**{f"voices/P{pitch}/a": pitch for pitch in range(2, 2 + WORTH_CACHING)})
    first, calls, original = spkplug.load_cast("voices", Tones()), [], Tones.voiceprint
    monkeypatch.setattr(Tones, "voiceprint", lambda *given: calls.append(1) or original(*given))
    again = spkplug.load_cast("voices", Tones())
    assert len(calls) == 1
    assert all(np.array_equal(again[name].vector, voice.vector) for name, voice in first.items())
    monkeypatch.setattr(Tones, "voiceprint", lambda *given: attrs.evolve(original(*given), seconds=9.0))
    assert {voice.seconds for voice in spkplug.load_cast("voices", Tones()).values()} == {9.0}


@pytest.mark.parametrize("clip", ["Hosts/Ben Day", "Guests/Ben", "old/Ben Day/a", "Season 2/a/Ben Day"])
def test_a_group_is_not_a_person(home, clip):
    library(**{"voices/Ada/a": ADA, f"voices/{clip}": BEN})
    with pytest.raises(spkplug.UsageError, match=f'called "{clip.split("/")[0]}"'):
        names()


@pytest.mark.parametrize("clip", ["Ben/Phone Call", "Host/Ben Day", "Guests/a", "Newman/Live Show/a"])
def test_a_person_s_clips_may_have_any_name(home, clip):
    library(**{"voices/Ada/a": ADA, f"voices/{clip}": BEN})
    assert names() == ["Ada", clip.split("/")[0]]


@pytest.mark.parametrize(("voice", "seconds", "said"), [(BEN, 5, True), (BEN, 2, False), (ADA, 5, False)])
def test_a_misfiled_clip_is_named(home, caplog, voice, seconds, said):
    library(**{"voices/Ada/a": ADA, "voices/Cy/a": CY})
    record(Path("voices/Ada/b.wav"), voice, seconds=seconds)
    names()
    notice = f"{Path('voices/Ada/a.wav')} and {Path('voices/Ada/b.wav')} sound like different people"
    assert (notice in caplog.text) == said
