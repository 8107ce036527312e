import pytest

from spkplug_formats import name_in
from transcript_files import parse, said, srt

IDS = """SPEAKER_00|Speaker 1|Speaker A|Speaker Two|spk_0|speaker90|S01|A|0|unknown_3|Unknown Speaker
MEE068|HOST|Caller
Caller 2|Interviewer|Man on Video|YOUNG WOMAN|iPhone|Ada's iPhone|Galaxy S21|Conference Room B
Zoom user|Fireflies.ai Notetaker|+1 555 0100|ada@example.org|Penny's mother|The Chair|JD|Sprecher 2|说话人1"""
NAMES = (
    "Ada|ELLIOT|Robert Downey Jr.|Christopher Guest|Judge Judy|Ai Weiwei|Zoë|张伟|Иван|O'Brien|Li|Neil Young"
)


@pytest.mark.parametrize("label", IDS.replace("\n", "|").split("|"))
def test_ids_roles_and_devices_are_not_names(label):
    assert name_in(label) is None


@pytest.mark.parametrize("label", NAMES.split("|"))
def test_names_are_kept(label):
    assert name_in(label) == label


def test_a_named_speaker_keeps_the_label_as_id():
    (ada,) = parse("SPEAKER f 1 0 1 <NA> <NA> Ada_Lovelace <NA> <NA>", ".rttm").speakers
    assert (ada.id, ada.name, ada.confidence, ada.source) == (
        "Ada_Lovelace",
        "Ada Lovelace",
        1.0,
        "transcript",
    )


def test_pronouns_are_no_part_of_a_name_but_a_place_may_tell_two_apart():
    assert (name_in("Sam (she/her)"), name_in("Sam (London)")) == ("Sam", "Sam (London)")


@pytest.mark.parametrize(
    "text",
    [
        "Remember: no running.",
        "See? Hebrews 13:4.",
        "Star Wars: A New Hope",
        "He said: go.",
        "NOTE: old",
        "At 5: go",
    ],
)
@pytest.mark.parametrize("place", [0, 2])
def test_a_colon_alone_makes_no_speaker(text, place):
    texts = ["One.", "Two.", "Three.", "Four."]
    texts.insert(place, text)
    assert said(parse(srt(*texts), ".srt")) == [(None, text) for text in texts]


def test_a_podcast_label_holds_until_the_next():
    found = parse(srt("Ada: One,", "two.", "[music]", "Three.", "Charles: Four.", "Five."), ".srt")
    assert [who for who, _ in said(found)] == ["Ada", "Ada", None, "Ada", "Charles", "Charles"]


def test_an_sdh_label_holds_for_its_own_lines():
    found = parse(srt("ELLIOT: Look.\nJOE: Yes?", "Where?", "- JOE (V.O.): There.\n- No."), ".srt")
    assert [who for who, _ in said(found)] == ["ELLIOT", "JOE", None, "JOE", None]


def test_in_zoom_any_label_goes():
    cues = [*["Ada Lovelace: Note: one."] * 9, "cb | engines: Two.", "Unlabelled.", "Ada Lovelace: Three."]
    assert said(parse(srt(*cues), ".vtt"))[8:11] == [
        ("Ada Lovelace", "Note: one."),
        ("cb | engines", "Two."),
        (None, "Unlabelled."),
    ]


def test_spellings_of_one_label_are_one_speaker():
    found = parse("ZOË: One.\nZoë: Two.\nZoe\u0308: Three.\nA: Four.\nQ: Five.", ".txt")
    assert [speaker.id for speaker in found.speakers] == ["Zoë", "A", "Q"]
