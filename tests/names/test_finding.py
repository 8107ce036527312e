import pytest

from name_scenes import scene
from spkplug_names import same_person
from spkplug_names.lexical_cues import LexicalCue


def spellings(text):
    return [mention.spelling for mention in scene(f"A: {text}").mentions]


@pytest.mark.parametrize(
    "name",
    [
        "Ada Lovelace",
        "José Álvarez",
        "Siân O'Neill",
        "Ursula von der Leyen",
        "Chimamanda Ngozi Adichie",
        "Nguyễn Văn Minh",
        "Jean-Luc Picard",
        "Mary Joffe-Walt",
        "Omar al-Rashid",
        "J. K. Rowling",
        "Daniel K. Tarullo",
        "Will Young",
        "Sunny Hostin",
        "Xi Jinping",
        "Leila Bassiri Pour",
    ],
)
def test_finds_a_name_whole(name):
    assert spellings(f"We are joined by {name}, who has the story.") == [name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Here is Chief Political Correspondent Ada Lovelace with more.", ["Ada Lovelace"]),
        ("It is good to see you, Dr. Green.", ["Green"]),
        ("That was Ada Lovelace's idea.", ["Ada Lovelace"]),
        ("Thanks Ada. That is all we have.", ["Ada"]),
        ("This is Martin Luther King Jr. on the phone.", ["Martin Luther King"]),
        ("Like I said, I'm Ada Lovelace.", ["Ada Lovelace"]),
        ("Then she said, hello, my name is Ada Lovelace.", []),
        ("What are you doing, Ad-Ada?", ["Ada"]),
        ('Here is Jeffrey Park, host of "Cousin Jeff Chronicles," on air.', ["Jeffrey Park"]),
        ("Here is Jeffrey Park, host of Cousin Jeff Chronicles on air.", ["Jeffrey Park"]),
        ("She wrote “Ada Rising” and “Meeting Tom Hardy” last year.", ["Tom Hardy"]),
        ("We asked Zorbo Keld Mayor Eric Park about it.", ["Zorbo Keld", "Eric Park"]),
        ("Will you mark the bill? I hope so, said NASA on Tuesday.", []),
        ("hello and welcome i'm ada lovelace and this is the news", ["Ada Lovelace"]),
        ("HELLO AND WELCOME. I'M FIONA MCALLISTER, AND THIS IS THE NEWS.", ["Fiona McAllister"]),
        ("we will see what you think of it in the end", []),
    ],
)
def test_leaves_out_what_is_not_the_name(text, expected):
    assert spellings(text) == expected


def test_composed_and_decomposed_accents_are_one_name():
    names = scene("A: This is Jos\u00e9 Garc\u00eda. Thank you, Jose\u0301 Garci\u0301a.").names
    assert [(name.spelling, len(name.mentions)) for name in names] == [("José García", 2)]


@pytest.mark.parametrize("short", ["Katherine", "Ms. Lovelace", "Kate", "Catherine", "Kath"])
def test_links_a_short_form_to_the_full_name(short):
    names = scene(f"A: We have Katherine Lovelace and Tom Hardy with us. How are you, {short}?").names
    (alone,) = (name for name in names if not name.is_full)
    assert [names[at].spelling for at in alone.longer] == ["Katherine Lovelace"]


def test_a_nickname_may_be_the_guest_s_though_someone_discussed_bears_it():
    names = scene("A: Joe Biden spoke today. With us is Joseph Park. What did you hear, Joe?").names
    (alone,) = (name for name in names if not name.is_full)
    assert [names[at].spelling for at in alone.longer] == ["Joe Biden", "Joseph Park"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Here is Mary Jo Park. Thank you, Mary Jo.", ["Mary Jo Park"]),
        ("Here is Ada Lovelace. We like Ada Lovelace. Thank you, Ada Loveace.", ["Ada Lovelace"]),
        ("Here is Ada Johnson, and here is Ada Johnston.", ["Ada Johnson", "Ada Johnston"]),
    ],
)
def test_forms_of_a_full_name_are_one_name(text, expected):
    assert [name.spelling for name in scene(f"A: {text}").names] == expected


def test_a_sign_reaches_past_a_job_title_but_not_to_the_next_person():
    read = scene(
        "A: Tom Hardy spoke today. Ada Lovelace teaches law at a college in the north. She joins us now."
    )
    assert read.signs[:, [LexicalCue.ARRIVES, LexicalCue.DESCRIBED]].tolist() == [
        [False, False],
        [True, True],
    ]


def test_a_misspelling_joins_the_commoner_spelling():
    names = scene("A: This is Ada Loveless. We like Ada Lovelace. Thank you, Ada Lovelace.").names
    assert [(name.spelling, len(name.mentions)) for name in names] == [("Ada Lovelace", 3)]


@pytest.mark.parametrize(("first", "second", "count"), [("Ludden", "Lutton", 1), ("Kerry", "Kelly", 2)])
def test_a_surname_heard_in_two_ways_is_one_name_but_two_real_ones_are_two(first, second, count):
    assert len(scene(f"A: This is Jennifer {first}. We like Jennifer {second}.").names) == count


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Ada", "Ada Lovelace", True),
        ("Dr. Lovelace", "ada_lovelace", True),
        ("Bill Gates", "William H. Gates III", True),
        ("Ada Lovelace (2)", "Ada Lovelace", True),
        ("Dan", "Don", False),
        ("Ada Byron", "Ada Lovelace", False),
        ("Ralph Lovelace", "Ada Lovelace", False),
        ("", "Ada", False),
    ],
)
def test_same_person(first, second, same):
    assert same_person(first, second) is same_person(second, first) is same


def test_a_title_outranks_the_first_name_for_gender():
    read = scene("A: We have Patricia Jones, Mr. Andrea Rossi and Senator Stewart with us.")
    assert dict(zip((name.spelling for name in read.names), read.female_names, strict=True)) == {
        "Patricia Jones": True,
        "Andrea Rossi": False,
        "Stewart": None,
    }
