"""Casts, show notes, speaker counts, and the advice when nobody is named."""

import json
import logging
from pathlib import Path

import pytest

import spkplug
from spkplug_run.casts import given_name, read_cast
from tone_voices import Introductions, cli, labels, record, run, run_all, tone_registry, write_transcript

TALK = [("SPEAKER_00", "I am Ada Lovelace."), ("SPEAKER_01", "I am Ben Day."), ("SPEAKER_00", "Well.")]


@pytest.mark.parametrize(
    "text", ["Ada, Ben", "Ada;Ben", "Ada and Ben", "Ada & Ben", "Sam Lee, Jr., Ben", "Ada, Ivy"]
)
def test_several_names_in_one_cast_option_are_refused(text):
    with pytest.raises(spkplug.UsageError, match="several names"):
        given_name(text, {})


@pytest.mark.parametrize(
    "text", ["Sam Lee, Jr.", "Sam Lee, III", "Ada Day, Ph.D.", "Sandy Anderson", "AC/DC"]
)
def test_a_name_may_have_a_suffix(text):
    assert given_name(text, {}) == text


def test_the_library_may_spell_a_name_with_a_comma():
    assert given_name("day, ben", {"day, ben": "Day, Ben"}) == "Day, Ben"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_cast_file_as_people_type_it(tmp_path, encoding):
    text = 'Guests:\r\n- Hélène Roux (host)\r\n\r\n# away\r\n2. Ben Day (2),\r\n"Sam Lee, Jr."\r\n'
    (path := tmp_path / "ep.cast.txt").write_bytes(text.encode(encoding))
    assert read_cast(path, {}, None) == ["Hélène Roux", "Ben Day (2)", "Sam Lee, Jr."]


@pytest.mark.parametrize(
    "line", ["Host: Ada Day", "Ada Day - guest", "Ada Day: Co-Host", "Ada Day  # beekeeper"]
)
def test_a_role_is_no_part_of_a_name(tmp_path, line):
    (path := tmp_path / "ep.cast.txt").write_text(line)
    assert read_cast(path, {}, None) == ["Ada Day"]


def test_a_line_with_two_possible_names_is_refused_unless_the_library_has_one(tmp_path):
    (path := tmp_path / "ep.cast.txt").write_text("Ada Day - Lady Macbeth")
    assert read_cast(path, {"ada day": "Ada Day"}, None) == ["Ada Day"]
    with pytest.raises(spkplug.InputError, match="line 1"):
        read_cast(path, {}, None)


def test_each_recording_has_its_own_cast_and_a_bad_one_fails_alone(home):
    for stem, cast in (("a", "ADA LOVELACE"), ("b", "Ben Day"), ("c", "\nAda, Ben")):
        write_transcript(home / f"in/{stem}.en.json", TALK)
        Path(f"in/{stem}.cast.txt").write_text(cast)
    batch = spkplug.run_all("in", registry=tone_registry())
    assert [labels(each)[:2] for each in batch.results.values()] == [
        ["ADA LOVELACE", "SPEAKER_01"],
        ["SPEAKER_00", "Ben Day"],
    ]
    assert ["c.cast.txt, line 2" in str(error) for error in batch.failures.values()] == [True]


def test_a_cast_file_limits_voices_in_its_recording_alone(home):
    record(home / "voices/Ada.wav", 5)
    for stem in "ab":
        record(home / f"in/{stem}.wav", 5, 10)
    Path("in/b.cast.txt").write_text("Ben\n")
    results = run_all("in", voices="voices")
    assert (labels(results["a"])[0], results["b"].speakers[0].name) == ("Ada", None)


def test_show_notes_reach_the_resolver_and_are_no_input(home):
    seen = []

    class Watching(Introductions):
        def resolve(self, conversation):
            seen.append((conversation.notes.split("\n"), conversation.language, conversation.speaker_count))
            return super().resolve(conversation)

    write_transcript(home / "in/ep.json", TALK)
    Path("in/ep.info.json").write_text(json.dumps({"title": "With Ada Lovelace", "cast": ["Cy"], "id": "x"}))
    Path("in/ep.description").write_text("More.")
    (result,) = run_all("in", registry=tone_registry(Watching), language="de-AT", speakers=2).values()
    assert seen == [(["With Ada Lovelace", "Cy", "More."], "de", 2)]
    assert [(each.name, each.spelt_by_ear) for each in result.speakers] == [
        ("Ada Lovelace", False),
        ("Ben Day", True),
    ]


@pytest.mark.parametrize("line", ["Well, yes.", "well yes"])
def test_two_who_talk_with_each_other_never_share_a_name(home, line):
    record(home / "voices/Ada.wav", 5)
    write_transcript(home / "ep.json", [(f"SPEAKER_0{n % 2}", line) for n in range(4)])
    result = run(record(home / "ep.wav", {5: 1, 7: 0.5}, 5, {5: 1, 7: 0.5}, 5), voices="voices")
    assert labels(result) == ["SPEAKER_00", "Ada"] * 2


def test_one_person_under_two_ids_keeps_the_name_twice(home):
    record(home / "voices/Ada.wav", 5)
    write_transcript(home / "ep.json", [(f"SPEAKER_0{n}", "Well, yes.") for n in (0, 1, 2, 1)])
    assert labels(run(record(home / "ep.wav", 5, 10, 5, 10), voices="voices")) == ["Ada", "SPEAKER_01"] * 2


def test_enrolling_one_person_renumbers_nobody_in_a_batch(home):
    record(home / "in/a.wav", 5, 10)
    record(home / "in/b.wav", 15, 10, 20)
    before = {name: labels(each) for name, each in run_all("in").items()}
    record(home / "voices/Ada.wav", 10)
    after = {name: labels(each) for name, each in run_all("in", voices="voices").items()}
    assert before == {"a": ["unknown_1", "unknown_2"], "b": ["unknown_3", "unknown_2", "unknown_4"]}
    assert after == {"a": ["unknown_1", "Ada"], "b": ["unknown_3", "Ada", "unknown_4"]}


@pytest.mark.parametrize(("speakers", "found"), [("2", 2), ("1-2", 2), ("2-5", 3), ((1, 1), 1)])
def test_the_number_of_speakers_holds(home, speakers, found):
    assert len(run(record(home / "ep.wav", 5, 10, 15, 5), speakers=speakers).speakers) == found


@pytest.mark.parametrize("option", ["--speakers=0", "--speakers=3-2", "--speakers=two", "--language=German"])
def test_a_bad_count_or_language_is_refused_at_once(home, option):
    assert cli("run", "absent.wav", option) == 2


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("I am Ada Lovelace 70%.", "Ada Lovelace for SPEAKER_00 (0.70)"),
        ("Hello.", "do not show who anyone is"),
    ],
)
def test_a_run_says_why_nobody_was_named(home, caplog, line, advice):
    caplog.set_level(logging.INFO)
    run(write_transcript(home / "talk.json", [("SPEAKER_00", line)]))
    assert advice in caplog.text
