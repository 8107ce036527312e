"""A name that `--learn` took from a recogniser's words is spelt by ear until the user spells it."""

import json
from pathlib import Path

import pytest

import spkplug
from edit_helpers import ADA, BEN, edit, files_in
from spkplug_voices.library import Library
from tone_voices import Introductions, cli, enroll, record, run, run_all, tone_registry

HEARD, RIGHT = "Ada Loveless", "Ada Lovelace"


class Respelling(Introductions):
    def respellings(self, conversation):
        return {HEARD: RIGHT} if RIGHT in conversation.cast else {}


REGISTRY = tone_registry(Respelling)


@pytest.fixture(autouse=True)
def learned(home):
    run(record(home / "first.wav", (ADA, f"I am {HEARD}."), subtitles=".json"), voices="voices", learn=True)
    record(home / "ep.wav", ADA, BEN)
    assert cli("run", "ep.wav", "--voices", "voices", "-o", "out") == 0


def named(path="ep.wav", **options):
    speaker = run(path, voices="voices", registry=REGISTRY, **options).speakers[0]
    return speaker.name, speaker.spelt_by_ear


def library():
    return list(Library.scan(Path("voices")).names.values())


def test_the_mark_comes_with_the_voice():
    assert named() == (HEARD, True)


@pytest.mark.parametrize("spelling", [HEARD, RIGHT, "Ada LoveLess"])
def test_a_cast_spells_it_for_the_run_and_with_learn_for_good(spelling, caplog):
    assert named(cast=spelling) == (spelling, False)
    assert named() == (HEARD, True)
    assert named(cast=spelling, learn=True) == (spelling, False)
    assert (named(), library()) == ((spelling, False), [spelling])
    assert "not in voices" not in caplog.text


def test_one_recording_s_cast_spells_it_in_the_whole_run(home):
    Path("ep.cast.txt").write_text(RIGHT)
    results = run_all(["first.wav", "ep.wav"], voices="voices", registry=REGISTRY).values()
    assert [(each.speakers[0].name, each.speakers[0].spelt_by_ear) for each in results] == [
        (RIGHT, False)
    ] * 2


def test_a_cast_that_means_another_voice_respells_nobody(home):
    assert named(record(home / "other.wav", BEN), cast=RIGHT, learn=True) == (None, False)
    assert named() == (HEARD, True)


@pytest.mark.parametrize("spelling", [HEARD, RIGHT, "Ada LoveLess"])
def test_an_edit_spells_it_until_it_is_undone(spelling):
    before = files_in("voices")
    edit("name", HEARD, spelling, "--voices", "voices")
    assert (named(record(Path("later.wav"), ADA)), library()) == ((spelling, False), [spelling])
    edit("undo")
    assert files_in("voices") == before


@pytest.mark.parametrize("spelling", [HEARD, RIGHT, "Ada LoveLess"])
def test_enrolling_spells_it(spelling):
    assert all(each.is_file() for each in enroll("out/ep.json", HEARD, spelling, "voices").clips)
    assert (named(record(Path("later.wav"), ADA)), library()) == ((spelling, False), [spelling])


def test_evidence_that_does_not_say_who_spelt_the_name_gives_no_mark():
    for path in Path("voices").glob("*/learned/*.json"):
        path.write_text(
            json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "spelling"})
        )
    assert (named(), named(cast=RIGHT)) == ((HEARD, False), (RIGHT, False))


def test_the_default_resolver_knows_a_misheard_name_from_another_person_s():
    resolver = spkplug.Components().create_resolver()
    casts = ([RIGHT, "Ben Day"], ["Ben Loveless"])
    found = [named("ep.wav", cast=cast, resolver=resolver)[0] for cast in casts]
    assert found == [RIGHT, None]
