import csv

import pytest
from praatio import textgrid

import spkplug
from spkplug import InputError
from transcript_files import parse, result, said, times, write


@pytest.mark.parametrize(
    "line",
    [
        "SPEAKER show 1 1.5 2 <NA> <NA> Ada_Lovelace <NA> <NA>",
        "SPEAKER\tshow\t1\t1.5\t2\t<NA>\t<NA>\tAda Lovelace\t<NA>\t<NA>\t",
        "SPEAKER show 1 1.5 2 <NA> <NA> Ada_Lovelace",
        "speaker my show 2 1 1,5 2,0 <NA> <NA> Ada Lovelace <NA>",
        "SPEAKER show 1 1.5e0 2 <NA> <NA> Ada_Lovelace 0.9 <NA>",
        ";; note\nSPKR-INFO show 1 <NA> <NA> <NA> adult_female x <NA>\n\n"
        "SPEAKER show 1 1.5 2 NA NA Ada_Lovelace NA",
        "SPEAKER other 1 0 9 <NA> <NA> x\nSPEAKER show.wav 1 1.5 2 <NA> <NA> Ada_Lovelace",
    ],
)
def test_rttm_as_people_write_it(line):
    found = parse(line, ".rttm")
    assert (said(found), times(found)) == ([("Ada Lovelace", "")], [(1.5, 3.5)])


def test_a_number_may_belong_to_the_label():
    lines = "SPEAKER f 1 0 1 <NA> <NA> Speaker 1 <NA> <NA>\nSPEAKER f 1 1 1 <NA> <NA> Speaker 2 <NA>"
    assert [speaker.id for speaker in parse(lines, ".rttm").speakers] == ["Speaker 1", "Speaker 2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SPEAKER a 1 0 1 <NA> <NA> x\nSPEAKER b 1 0 1 <NA> <NA> y", r"2 recordings \(a, b\)"),
        ("\nSPEAKER a 1 0 1", "line 2: expected"),
        ("SPEAKER a 1 0 -1 <NA> <NA> x", "negative"),
        ("0.0 1.0 Ada", "starts with its type"),
    ],
)
def test_bad_rttm_names_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse(text, ".rttm")


def test_rttm_has_ten_fields():
    written = write(result((1, 2.5, "a"), (3, 3, "a"), (4, 5, None), a="Zoë de Wit"), "rttm")
    assert written == "SPEAKER show 1 1.000 1.500 <NA> <NA> Zoë_de_Wit <NA> <NA>\n"


def test_stm():
    text = "f A Ada 0.5 2 <o,f0,female> 3 cheers\nf A x 2 3 ignore_time_segment_in_scoring\n"
    text += "f A Speaker 1 3.0 4.5 <unk> so"
    assert said(parse(text, ".stm")) == [("Ada", "3 cheers"), ("Speaker 1", "<unk> so")]


def grid(**tiers):
    """Praat's short form."""
    lines = ['File type = "ooTextFile"', '"TextGrid"', 0, 9, "<exists>", len(tiers)]
    for name, texts in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', 0, 9, len(texts)]
        lines += [f'{n} {n + 1}e0 "{text}"' for n, text in enumerate(texts)]
    return parse("\n".join(map(str, lines)), ".TextGrid")


def test_textgrid_tiers_mean_what_their_names_say():
    assert said(grid(Ada=['item [1]: ""x""', ""], Sam=["", "Yes!"])) == [
        ("Ada", 'item [1]: "x"'),
        ("Sam", "Yes!"),
    ]
    assert said(grid(speaker=["Ada", "Sam"], text=["Well?", "Yes."])) == [("Ada", "Well?"), ("Sam", "Yes.")]
    assert said(grid(speakers=["Ada", "", "Sam"])) == [("Ada", ""), ("Sam", "")]
    assert said(grid(Ada=["speech", "silent"])) == [("Ada", "")]
    assert said(grid(**{"Ada - words": ["hi", "you"], "Ada - phones": ["HH", "AY"]})) == [("Ada", "hi you")]


def test_a_textgrid_keeps_overlapping_and_instant_turns_and_praatio_opens_it(tmp_path):
    talk = result(
        (0, 2, "a", 'Say "one"'), (1, 3, "a", "two"), (3, 3, "a", "three"), (1, 2, "b", "four"), a="Zoë"
    )
    (tmp_path / "x.TextGrid").write_text(write(talk, "textgrid"), encoding="utf-8")
    opened = textgrid.openTextgrid(str(tmp_path / "x.TextGrid"), False, reportingMode="error")
    assert [entry.label for entry in opened.getTier("Zoë").entries] == ['Say "one"', "two", "three"]
    assert len(spkplug.read(tmp_path / "x.TextGrid").segments) == 4


EAF = """<?xml version="1.0" encoding="UTF-8"?><ANNOTATION_DOCUMENT><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="500"/><TIME_SLOT TIME_SLOT_ID="t2" TIME_VALUE="2000"/></TIME_ORDER>
<TIER TIER_ID="{tier}" {participant}><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t2">
<ANNOTATION_VALUE>Q &amp; A</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="tx" PARENT_REF="{tier}"><ANNOTATION><REF_ANNOTATION ANNOTATION_REF="a1">
<ANNOTATION_VALUE>Below</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER></ANNOTATION_DOCUMENT>"""


@pytest.mark.parametrize(
    ("tier", "participant", "text"),
    [("Zoë", "", "Q & A"), ("T1", 'PARTICIPANT="Zoë"', "Q & A"), ("ref@Zoë", "", "Below")],
)
def test_elan(tier, participant, text):
    found = parse(EAF.format(tier=tier, participant=participant), ".eaf")
    assert (said(found), times(found)) == ([("Zoë", text)], [(0.5, 2)])


def test_xml_entities_are_refused():
    with pytest.raises(InputError, match="entities"):
        parse('<!DOCTYPE x [<!ENTITY a "aa">]><ANNOTATION_DOCUMENT>&a;</ANNOTATION_DOCUMENT>', ".eaf")


@pytest.mark.parametrize(
    "text",
    [
        "0.5\t2.0\tAda Lovelace\n\\\t100.0\t900.0\n2.0\t3.25\tSam\n",
        "0,5\t2,0\tAda Lovelace\n2,0\t3,25\tSam",
        'start;end;label\n"0,5";"2";"Ada Lovelace"\n2;3,25;Sam',
        "5.0E-01,2.0,Ada Lovelace\n2.0,3.25,Sam",
    ],
)
def test_audacity_labels(text):
    found = parse(text, ".txt")
    assert (said(found), times(found)) == ([("Ada Lovelace", ""), ("Sam", "")], [(0.5, 2), (2, 3.25)])


def test_audacity_labels_may_be_words():
    assert said(parse("0\t1\tHello there.\n1\t2\tAda?", ".txt")) == [(None, "Hello there."), (None, "Ada?")]


@pytest.mark.parametrize(
    "text",
    [
        'start,end,speaker,text\n1.5,3,Ada,"Well, yes"',
        "Interview\n\nSpeaker;Start Time;End Time;Text;\nAda;1,5;3;Well, yes;\n;;;;",
        "start\tend\tspeaker\ttext\n1500\t3000\tAda\tWell, yes",
        'Start (s),Duration,Name,Line\n0:01.5,1.5,Ada,"Well,\nyes"',
    ],
)
def test_tables_as_spreadsheets_save_them(text):
    found = parse(text, ".csv")
    assert (said(found), times(found)) == ([("Ada", "Well, yes")], [(1.5, 3)])


@pytest.mark.parametrize("text", ["=1+1", "+1", "- Yes.", "@SUM(A1)", "\t=1", "'=1"])
def test_no_cell_is_a_formula(text):
    written = write(result((0, 1, text, text)), "csv")
    assert all(cell[:1] not in tuple("=+-@\t") for row in csv.reader(written.splitlines()) for cell in row)
    assert parse(written, ".csv").segments[0].text == text.strip()


@pytest.mark.parametrize(
    ("start", "end"),
    [("1,265.5", "1,267.00"), ("1.265,5", "1.267,00"), ("1 265,5", "1\u202f267,00"), ("1'265.5", "1'267.0")],
)
def test_thousands_as_a_spreadsheet_groups_them(start, end):
    labels = f"{start}\t{end}\tAda\n"
    assert parse(labels, ".labels.txt").turns() == [(1265.5, 1267, "Ada")]
    whole = labels.replace(end, end[:5])
    assert parse(f"start\tend\tspeaker\n{whole}", ".tsv").turns() == [(1265.5, 1267, "Ada")]


def test_what_only_looks_like_grouped_thousands():
    assert parse("1,265.5,Ada\n", ".labels.txt").turns() == [(1, 265.5, "Ada")]
    assert parse("1 265.5 Ada\n", ".labels.txt").turns() == [(1, 265.5, "Ada")]
    assert parse("start;end;speaker\n0,5;1,267;Ada", ".csv").turns() == [(0.5, 1.267, "Ada")]


@pytest.mark.parametrize(
    "texts",
    [
        ["She said,", '"Get it off.', "Now.", "So I did."],
        ['"Get it off.', 'Now."', "So I did."],
        ['"Get it off," she said.', "So I did."],
        ['"Get it off."', "Well, I did."],
    ],
)
def test_whisper_never_quotes_a_cell(texts):
    rows = "".join(f"{1000 * n}\t{1000 * n + 1000}\t{text}\n" for n, text in enumerate(texts))
    assert [text for _, text in said(parse("start\tend\ttext\n" + rows, ".tsv"))] == texts


@pytest.mark.parametrize("mark", ",. ")
def test_whispers_milliseconds_may_come_back_grouped(mark):
    assert times(parse(f"start\tend\ttext\n1000\t3{mark}000\tHello there.\n", ".tsv")) == [(1, 3)]


def test_a_recording_whose_name_is_typed_in_two_ways_keeps_its_rows():
    assert len(parse("recording,start,end,text\nshow,0,1,One.\nSHOW,1,2,Two.\n", ".csv").segments) == 2


def test_a_spreadsheet_does_quote_cells():
    found = parse('start\tend\ttext\n0\t1000\t"Well, ""no""."\n1000\t2000\t"Two\nlines"\n', ".tsv")
    assert [text for _, text in said(found)] == ['Well, "no".', "Two lines"]


def test_a_quotation_mark_that_swallows_rows_of_a_csv_is_an_error():
    with pytest.raises(InputError, match="never closed"):
        parse('start,end,text\n0,1,"Get it off.\n1,2,Now.\n', ".csv")


@pytest.mark.parametrize(
    "media",
    [
        '<M MEDIA_URL="a.wav" TIME_ORIGIN="30000"/>',
        '<M MEDIA_URL="v.mp4"/><M MEDIA_URL="file:///x/show.wav" TIME_ORIGIN="30000"/>',
    ],
)
def test_elan_times_are_on_the_clock_of_the_media(media):
    slots = '<TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="b" TIME_VALUE="3000"/>'
    tier = '<TIER TIER_ID="Ada"><ALIGNABLE_ANNOTATION TIME_SLOT_REF1="a" TIME_SLOT_REF2="b"/></TIER>'
    header = media.replace("<M ", "<MEDIA_DESCRIPTOR ")
    assert times(parse(f"<ANNOTATION_DOCUMENT>{header}{slots}{tier}</ANNOTATION_DOCUMENT>", ".eaf")) == [
        (31, 33)
    ]


@pytest.mark.parametrize(
    ("tier", "phrase"), [("phrase", "THE GOAT SWAM"), ("sentence", "Goats Swim"), ("tier 1", "THE GOAT SWAM")]
)
def test_a_phrase_in_a_textgrid_is_no_speaker(tier, phrase):
    words = " ".join(f'{n} {n + 1} "{word}"' for n, word in enumerate(phrase.split()))
    text = f'"ooTextFile" "TextGrid" 0 3 <exists> 2 "IntervalTier" "word" 0 3 {len(phrase.split())} {words} '
    found = parse(text + f'"IntervalTier" "{tier}" 0 3 1 0 3 "{phrase}"', ".TextGrid")
    assert said(found) == [(None, phrase)]
    assert [word.text for word in found.segments[0].words] == phrase.split()
