"""Casts, the library's spellings and show notes."""

import pytest

from name_scenes import confidence, conversation, named, scene, shipped

MISHEARD = """
    A: I'm Scott Detroit. We go to Detroit today, and Elsa Chang joins us. Hi, Elsa.
    B: Hi, Scott. The car plants are quiet.
    A: Thanks, Elsa.
"""
PEOPLE = ("Scott Detrow", "Ailsa Chang")
HOSTS = "A: Hello, my name is Ada Lovelace. {}\nB: It rained all week.\nA: So it did.\nB: And it's cold."
CAST = ("Ada Lovelace", "Ben Okri")


def respellings(script, **evidence):
    return shipped().respellings(conversation(script, **evidence))


@pytest.mark.parametrize(
    "evidence",
    [
        {"cast": PEOPLE},
        {
            "spellings": (
                *PEOPLE,
                *(f"Ann Other{letter}{other}" for letter in "abcdefg" for other in "klmnop"),
            )
        },
        {"notes": "Episode 12: Motor City\nHost Scott Detrow talks with Ailsa Chang about cars."},
    ],
    ids=["cast", "library", "notes"],
)
def test_names_come_out_as_the_user_spelt_them(evidence):
    assert named(MISHEARD, **evidence) == dict(zip("AB", PEOPLE, strict=True))
    expected = {"Scott Detroit": "Scott Detrow", "Elsa Chang": "Ailsa Chang", "Elsa": "Ailsa"}
    assert respellings(MISHEARD, **evidence) == expected


@pytest.mark.parametrize("evidence", [{"spellings": ("Tom Hardy",)}, {"notes": "With Tom Hardy."}])
def test_spellings_and_notes_limit_nobody(evidence):
    assert named(MISHEARD, **evidence) == {"A": "Scott Detroit", "B": "Elsa Chang"}


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("Owen", "Eoin Shanaghy"),
        ("Mihail Martin", "Micheál Martin"),
        ("Shorts", "Sjors Provoost"),
        ("Lou Chiano", "Luciano Mammino"),
        ("Wolfgang", "Wolfi Gassler"),
        ("Ailsa Chan", "Ailsa Chang"),
        ("Ana García", "Ana García López"),
        ("Yang Lee", "Li"),
        ("Bill Gaits", "William Gates"),
        ("Samuel Gowley", "Sam Elgawly"),
        ("Geoffrey", "Jeffrey Kotkin"),
        ("Lee Sales", "Leigh Sales"),
        ("Corey", "Cori Romero"),
    ],
)
def test_a_cast_matches_by_sound(heard, written):
    script = f"A: Hello, my name is {heard}, and I work here.\nB: Good to meet you."
    assert named(script, cast=(written, "Tom Hardy")) == {"A": written}


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("Dan", "Don Park"),
        ("Maria", "Mario Rossi"),
        ("Scott Peterson", "Scott Detrow"),
        ("Tim Reed", "Tom Reed"),
        ("Anura", "Mara Liasson"),
        ("Jeff Johnson", "Jeff Sessions"),
    ],
)
def test_a_cast_does_not_lend_its_name_to_another_person(heard, written):
    script = f"A: Hello, my name is {heard}, and I work here.\nB: Good to meet you."
    assert named(script, threshold=0.5, cast=(written, "Grace Hopper")) == {}
    assert respellings(script, cast=(written,)) == {}


@pytest.mark.parametrize(
    ("words", "written"),
    [
        ("We drove to Detroit, and Detroit was cold.", "Scott Detrow"),
        ("Hey Shorts. It's too cold for shorts.", "Sjors Provoost"),
        ("Elsa Pataky stars in it. Thanks, Elsa.", "Ailsa Chang"),
        ("My daughter dressed as Elsa this year.", "Ailsa Chang"),
        ("Thanks, Bill.", "William Gates"),
        ("Well, that is right.", "Will Wright"),
    ],
)
def test_an_ordinary_word_another_person_or_a_nickname_is_never_respelt(words, written):
    assert respellings(f"A: {words}\nB: I see.", cast=(written,)) == {}


def test_two_people_in_a_cast_stay_two_though_their_names_sound_alike():
    script = """
        A: Ylan Mui, Washington Post. Thank you, Chair Yellen. Will rates rise?
        B: They may rise a little.
        A: And when will that be, Chair Yellen?
        B: In the spring.
    """
    assert named(script, threshold=0.5, cast=("Janet Yellen", "Ylan Mui")) == {
        "A": "Ylan Mui",
        "B": "Janet Yellen",
    }


@pytest.mark.parametrize(
    "spellings", [("Christoph", "Christophe"), ("Feifei", "Fei Fey"), ("Sjoerd", "Sjoerds")]
)
def test_two_spellings_of_a_first_name_are_one_name(spellings):
    script = "A: Hello, {0}. What do you think, {0}?\nB: It rained.\nA: Thanks, {1}.".format(*spellings)
    assert [name.spelling for name in scene(script).names] == [spellings[0]]


def test_naming_one_of_two_names_the_other_if_a_mention_supports_it():
    assert named(HOSTS.format("Ben has been outside."), cast=CAST) == dict(zip("AB", CAST, strict=True))


def test_naming_one_of_two_names_the_other_if_the_user_counted_the_speakers():
    assert named(HOSTS.format(""), cast=CAST, speaker_count=2) == dict(zip("AB", CAST, strict=True))


def test_a_known_voice_names_the_other_though_no_name_is_said():
    script = "A: It rained.\nB: So it did."
    assert named(script, cast=CAST, known={"A": CAST[0]}, speaker_count=2) == {"B": CAST[1]}


@pytest.mark.parametrize("words", ["", "Ben couldn't make it today."])
def test_elimination_alone_gives_a_candidate(words):
    assert 0.3 < confidence(HOSTS.format(words), "B", "Ben Okri", cast=CAST) < 0.9


def test_elimination_yields_to_a_speaker_s_own_word():
    script = "A: Hello, I'm Ada Lovelace.\nB: And I'm Carl Sagan.\nA: Welcome."
    assert named(script, threshold=0.5, cast=CAST, speaker_count=2) == {"A": "Ada Lovelace"}


@pytest.mark.parametrize("cast", [(), ("Ada Lovelace",)])
def test_two_who_talk_with_each_other_never_share_a_name(cast):
    script = "A: Hello, I'm Ada Lovelace.\nB: Hello, I'm Ada Lovelace.\nA: Are you?\nB: I am."
    assert list(named(script, threshold=0, cast=cast).values()).count("Ada Lovelace") == 1
    assert named(script, threshold=0, cast=cast, known={"A": "Ada Lovelace"}) == {}
