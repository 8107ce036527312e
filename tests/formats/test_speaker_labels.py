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


def speakers(*cues):
    return [who for who, _ in said(parse(srt(*cues), ".srt"))]


@pytest.mark.parametrize(
    "style", ["[{}] ", "({}) ", "[{}]\n", "({}): ", "- [{}] ", "<i>[{}]</i> ", "（{}）", "【{}】"]
)
@pytest.mark.parametrize("names", [("Nora Finch", "James"), ("NORA", "TOM JONES"), ("narrator", "Zoë")])
def test_a_name_in_brackets_is_a_label(style, names):
    one, other = (style.format(name) for name in names)
    found = parse(srt(one + "One.", "[door slams]", other + "Two.", "[sighs] Well.", one + "Three."), ".srt")
    assert [(who, text.lstrip("- ")) for who, text in said(found)[::2]] == [
        (names[0], "One."),
        (names[1], "Two."),
        (names[0], "Three."),
    ]
    assert len(found.speakers) == 2


@pytest.mark.parametrize(
    "sounds",
    [
        ["[door slams] Who is it?", "[sighs] Me."],
        ["[Laughs] No.", "[Music] Go on.", "[Laughs] Yes.", "(Applause) Thanks."],
        ["(DOOR SLAMS) Who is it?", "(WHISPERING) Me.", "(IN SPANISH) Hola.", "(SOFTLY) Hush."],
        ["[KETTLE BOILS] Tea?", "[PHONE RINGS]", "[TAP DRIPS] Again.", "[BIRDSONG] Listen."],
        ["[Vogelgezwitscher]", "[Vogelgezwitscher] Hör mal.", "[Lachen] Ja.", "[Lachen] Nein."],
        ["JOE: Look.", "(FOGHORN) What?", "ANN: There.", "(FOGHORN) Again."],
        ["One.", "[London] We arrived.", "Two."],
    ],
)
def test_a_sound_in_brackets_is_no_label(sounds):
    assert set(speakers(*sounds)) <= {None, "JOE", "ANN"}


def test_a_name_among_sounds_in_capitals():
    cues = ["[TEO] One.", "[KETTLE BOILS] Tea?", "[PHONE RINGS]", "[JAMES] Two.", "[CHRIS] Three."]
    assert speakers(*cues) == ["TEO", None, None, "JAMES", "CHRIS"]


def test_someone_who_cuts_in_once_is_a_speaker():
    assert speakers("Ada: So I was going", "to say that", "Ben: Sorry.", "Go on.", "Ada: Yes.")[2] == "Ben"
    assert speakers("Sam Lee Jr.: so", "well", "Ben Ode: no", "Sam Lee Jr.: so")[2] == "Ben Ode"


def test_a_bracket_that_names_a_speaker_and_says_more_stays_in_the_text():
    found = parse(srt("[Ada] One.", "[Ben] Two.", "[Ada, on the phone] Three.", "[Ben laughs]"), ".srt")
    assert said(found)[2:] == [("Ada", "[Ada, on the phone] Three."), (None, "[Ben laughs]")]


def test_among_sounds_and_dashes_a_name_in_brackets_holds_for_its_own_cue():
    cues = ["[Ada] One.", "Two.", "[thunder]", "- Three.\n- Four.", "[Ben] Five.", "Six."]
    assert speakers(*cues) == ["Ada", None, None, None, "Ben", None]


@pytest.mark.parametrize(
    "wrap",
    [
        ["She wrote A\nBetter You: Ten Steps."],
        ["She wrote A", "Better You: Ten Steps."],
        ["I saw", "Star Wars: A New Hope."],
        ["Read it.\nBetter You: Ten Steps."],
    ],
)
def test_a_line_that_merely_wraps_at_a_title_is_no_speaker(wrap):
    cues = ["Ada: Hello.", "Ben: Hi.", "Go on.", "Ada: Well.", *wrap, "Ben: Good."]
    assert set(speakers(*cues)) == {"Ada", "Ben"}
    assert set(speakers("Ada: Hello.", *wrap)) <= {"Ada", None}


@pytest.mark.parametrize("opening", ["1995", "2020-21", "42", "Monday"])
def test_a_number_or_a_day_is_no_speaker(opening):
    found = parse(srt("ANN: One.", f"{opening}: peace is signed.", "JOE: Two."), ".srt")
    assert said(found)[1] == (None, f"{opening}: peace is signed.")


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".txt", "(speaker 0) One.\n(speaker ?) Two.\n(speaker 1) Three."),
        (
            ".txt",
            "".join(
                f"[00:00:0{n}.000 --> 00:00:0{n + 1}.000]  (speaker {who}) Hi.\n"
                for n, who in enumerate("0?1")
            ),
        ),
        (".srt", srt("(speaker 0) One.", "(speaker ?) Two.", "(speaker 1) Three.")),
        (".vtt", srt("<v Speaker0> One.", "<v Speaker?> Two.", "<v Speaker1> Three.")),
        (".csv", 'start,end,speaker,text\n0,900,0," One."\n900,1800,?," Two."\n1800,2700,1," Three."'),
        (".json", [{"start": n, "end": n + 1, "text": "Hi.", "speaker": who} for n, who in enumerate("0?1")]),
    ],
)
def test_a_line_that_whisper_cpp_is_unsure_of_is_nobodys(suffix, text):
    found = parse(text, suffix)
    assert [who is None for who, _ in said(found)] == [False, True, False]
    assert len(found.speakers) == 2
    assert not any("speaker" in text for _, text in said(found))


@pytest.mark.parametrize(
    "cues",
    [["Goodbye"], ["Alpha", "Beta"], ["GO AWAY", "NOT NOW"], ["你好", "今天怎么样"], ["Yes", "No"] * 2],
)
def test_short_cues_are_words_and_not_bare_names(cues):
    assert said(parse(srt(*cues), ".srt")) == [(None, cue) for cue in cues]
