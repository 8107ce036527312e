import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import spkplug
from spkplug_voices import linking
from tone_voices import Plain, cli, enroll, labels, record, run, run_all

HOST, GUEST = 5, 10


def show(home, name, *turns):
    return record(home / f"shows/{name}.wav", *turns, subtitles=".srt")


def test_a_stranger_has_one_number_in_every_recording(home):
    show(home, "a", HOST, GUEST)
    show(home, "b", 15, HOST)
    results = run_all("shows")
    assert labels(results["a"]) == ["unknown_1", "unknown_2"]
    assert labels(results["b"]) == ["unknown_3", "unknown_1"]


def test_a_name_said_once_follows_the_voice_with_its_evidence(home):
    show(home, "a", GUEST, HOST)
    show(home, "b", (HOST, "I am Ada Lovelace."))
    host = run_all("shows")["a"].speakers[1]
    assert (host.name, host.source, host.voice) == ("Ada Lovelace", "text", "unknown_2")
    assert [(each.recording, each.text) for each in host.evidence] == [("b", "I am Ada Lovelace.")]


def confidence_after(home, *lines):
    for number, line in enumerate(lines):
        show(home, number, (HOST, line))
    speaker = run_all("shows", min_confidence=0)["0"].speakers[0]
    return speaker.name, speaker.confidence


@pytest.mark.parametrize(
    ("lines", "name", "low", "high"),
    [
        (["I am Ada Lovelace 85%.", "Hello."], "Ada Lovelace", 0.849, 0.851),
        (["I am Ada Lovelace 85%."] * 2, "Ada Lovelace", 0.9, 0.99),
        (["I am Ada Lovelace 40%."] * 8, "Ada Lovelace", 0.399, 0.401),
        (["I am Ada Lovelace 97%.", "I am Grace Hopper 95%."], "Ada Lovelace", 0.5, 0.7),
        (["I am Ada Lovelace 91%.", "I am Grace Hopper 30%."], "Ada Lovelace", 0.9, 0.911),
        (["I am Ada.", "I am Ada Lovelace 95%."], "Ada Lovelace", 0.95, 0.995),
        (["I am Joe Watkins 90%.", "I am Joseph Watkin 95%."], "Joseph Watkin", 0.96, 0.995),
        (["I am Jane Smith 97%.", "I am John Smith 95%."], "Jane Smith", 0.5, 0.7),
        (["I am Ada.", "I am Ada Lovelace 20%."], "Ada", 0.99, 0.996),
    ],
)
def test_evidence_adds_up_and_conflicts_lower_it(home, lines, name, low, high):
    found, confidence = confidence_after(home, *lines)
    assert found == name
    assert low < confidence < high


def test_a_copy_of_a_recording_is_no_more_evidence(home):
    show(home, "a", (HOST, "I am Ada Lovelace 85%."))
    shutil.copytree("shows", "copy")
    assert labels(run_all(["shows", "copy"])["a"]) == ["unknown_1"]


def test_two_people_with_one_first_name_stay_two(home):
    show(home, "a", (HOST, "I am Ada."))
    show(home, "b", (GUEST, "I am Ada Lovelace."))
    results = run_all("shows")
    assert [(r.speakers[0].name, r.speakers[0].voice) for r in results.values()] == [
        ("Ada", "unknown_1"),
        ("Ada Lovelace", "unknown_2"),
    ]


def test_a_name_carried_over_a_link_is_no_surer_than_the_link(home, monkeypatch):
    monkeypatch.setattr(linking, "FALSE_MATCH_RATE", 0.02)
    show(home, "a", (HOST, "I am Ada Lovelace 95%."))
    show(home, "b", HOST)
    here, there = (each.speakers[0] for each in run_all("shows", min_confidence=0).values())
    assert here.voice == there.voice
    assert here.confidence == pytest.approx(0.95)
    assert there.confidence == pytest.approx(0.95 * 0.15 / 0.17)


def test_a_lookalike_who_is_plainly_named_does_not_get_the_name_of_a_voice_heard_more_often(
    home, monkeypatch
):
    monkeypatch.setattr(linking, "FALSE_MATCH_RATE", 0.01)
    assert confidence_after(home, "I am Grace Hopper.", "I am Ada Lovelace.", "I am Ada Lovelace.")[1] < 0.7


def test_a_name_from_elsewhere_is_not_free_for_another_speaker(home):
    show(home, "a", (HOST, "I am Ada Lovelace."))
    show(home, "b", HOST, (GUEST, "I am Ada Lovelace 92%."))
    assert labels(run_all("shows")["b"]) == ["Ada Lovelace", "unknown_2"]


def test_the_order_of_inputs_changes_only_the_numbers(home):
    paths = [
        show(home, "a", (HOST, "I am Ada Lovelace 93%."), GUEST),
        show(home, "b", (GUEST, "I am Ben Day."), (HOST, "I am Ada Lovelace 80%."), 20),
        show(home, "c", 20, (HOST, "I am Cy Young 60%.")),
    ]

    def named(results):
        return {key: [(s.name, s.confidence, s.evidence) for s in r.speakers] for key, r in results.items()}

    assert named(run_all(paths)) == named(run_all(paths[::-1]))


def test_a_batch_ends_with_commands_that_name_its_unnamed_voices(home, capsys):
    show(home, "it's one", GUEST, HOST)
    show(home, "two", HOST, (15, "I am Cy Young."))
    assert cli("run", "shows", "-o", "out") == 0
    lines = capsys.readouterr().err.partition("Unnamed voices by talk time (2 of 2):\n")[2].splitlines()
    assert lines[0].split()[:5] == ["unknown_2", "0:10.0", "in", "2", "recordings"]
    assert cli(*shlex.split(lines[1].replace("NAME", "Ada"))[1:]) == 0
    assert labels(run("shows/two.wav", voices="voices")) == ["Ada", "Cy Young"]


def test_a_learned_voice_is_known_next_month_but_no_surer(home, capsys):
    show(home, "a", (HOST, "I am Ada Lovelace."), GUEST, HOST)
    assert cli("run", "shows", "--voices", "voices", "--learn") == 0
    assert "Learned Ada Lovelace" in capsys.readouterr().err
    assert len(list(Path("voices/Ada Lovelace/learned").glob("*.wav"))) == 2
    speaker = run(record(home / "later.wav", HOST), voices="voices").speakers[0]
    assert (speaker.id, speaker.source) == ("Ada Lovelace", "learned")
    assert 0.99 < speaker.confidence <= 0.995
    assert speaker.evidence[-1].text == "I am Ada Lovelace."


@pytest.mark.parametrize("line", ["I am Ada.", "I am Dr. Lovelace.", "I am Ada L.", "I am Ada Lovelace 98%."])
def test_only_sure_full_names_are_learned(home, line):
    assert run(show(home, "a", (HOST, line)), voices="voices", learn=True, min_confidence=0).speakers[0].name
    assert not list(home.glob("voices/*"))


def test_a_learned_match_teaches_nothing_and_yields_to_contrary_text(home):
    run(show(home, "a", (HOST, "I am Ada Lovelace.")), voices="voices", learn=True)
    before = sorted(home.glob("voices/**/*"))
    assert labels(run(show(home, "b", HOST, HOST), voices="voices", learn=True))[0] == "Ada Lovelace"
    contrary = run(show(home, "c", (HOST, "I am Grace Hopper 95%.")), voices="voices", learn=True)
    assert [(s.id, s.name) for s in contrary.speakers] == [("unknown_1", "Grace Hopper")]
    run(show(home, "d", (HOST, "I am Grace Hopper.")), voices="voices", learn=True)
    assert sorted(home.glob("voices/**/*")) == before


def test_a_name_that_two_voices_claim_is_not_learned(home, capsys):
    show(home, "a", (HOST, "I am John Smith."))
    show(home, "b", (GUEST, "I am John Smith."))
    assert cli("run", "shows", "--voices", "voices", "--learn") == 0
    assert "two different voices" in capsys.readouterr().err
    assert not list(home.glob("voices/*"))


def test_a_name_from_a_transcript_never_steers_a_path(home):
    run(show(home, "a", (HOST, "I am ../../Ada Evil/Lovelace.")), voices="voices", learn=True)
    assert [path.parents[2] for path in home.parent.rglob("a-*.wav")] == [home / "voices"]
    assert labels(run(record(home / "b.wav", HOST), voices="voices")) == ["../../Ada Evil/Lovelace"]


def test_a_correction_reaches_the_recordings_where_the_labeler_misses_the_voice(home):
    class Deaf(Plain):
        def label(self, observations):
            missed = np.full(len(observations), observations.other)
            return spkplug.Labeling(
                missed if len(missed) == 1 else observations.decision, np.ones(len(missed))
            )

    enroll(run(show(home, "a", HOST, GUEST)), "unknown_1", "Ada", "voices")
    show(home, "b", HOST)
    [speaker] = run_all("shows", voices="voices", labeler=Deaf())["b"].speakers
    assert (speaker.name, speaker.voice) == ("Ada", "Ada")


def test_a_correction_retires_the_learned_clips_that_it_contradicts(home):
    media = show(home, "a", (HOST, "I am Napoleon Bonaparte."), GUEST)
    done = enroll(run(media, voices="voices", learn=True), "Napoleon Bonaparte", "Ada Lovelace", "voices")
    assert [path.parent for path in done.retired] == [Path("voices/Napoleon Bonaparte/.retired")]
    assert labels(run(media, voices="voices", learn=True))[0] == "Ada Lovelace"
    assert not list(Path("voices/Napoleon Bonaparte/learned").iterdir())
