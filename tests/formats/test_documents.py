"""Word and Markdown."""

import io
import time
import zipfile

import attrs
import docx
import pytest
from docx.oxml import OxmlElement
from markdown_it import MarkdownIt

import spkplug
from spkplug import InputError
from spkplug_formats import word_reading
from transcript_files import parse, result, said, times, write

TALK = attrs.evolve(
    result(
        *[(3.9, 5, "unknown_1", "Welcome."), (5, 65, "a", "One."), (65, 67, "a", "Two.")],
        *[(67, 68, None, "[laughter]"), (3725, 3726, None, "Who?")],
        a="Ada Lovelace",
    ),
    duration=3730,
)
HOSTILE = [
    "<script>alert(1)</script> *a* _b_ `c` [d](e) ![f](g) &amp; ~~h~~ \\* <https://example.org>",
    *(
        "# one",
        "1. two",
        "- three",
        "> four",
        "===",
        "(0:03) five",
        "**Ada**: six",
        "a | b",
        "x_y \ufffe\x0b\x00",
    ),
]


def word_file(*paragraphs, edit=lambda document: None):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    edit(document)
    document.save(data := io.BytesIO())
    return data.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return data.getvalue()


def test_markdown_has_a_title_the_speakers_and_a_paragraph_to_a_turn():
    assert write(TALK, "md").split("\n\n") == [
        "# show",
        "Length: 1:02:10",
        "## Speakers",
        "- **Ada Lovelace**: 1:02 (98%)\n- **unknown_1**: 0:01 (2%)",
        "## Transcript",
        "**unknown_1** (0:03): Welcome.",
        "**Ada Lovelace** (0:05): One. Two.",
        "(1:07) \\[laughter\\]",
        "**?** (1:02:05): Who?\n",
    ]


def test_word_has_the_same():
    document = docx.Document(io.BytesIO(write(TALK, "docx")))
    assert [paragraph.text for paragraph in document.paragraphs] == [
        *(
            "show",
            "Length: 1:02:10",
            "Speakers",
            "Ada Lovelace\t1:02 (98%)",
            "unknown_1\t0:01 (2%)",
            "Transcript",
        ),
        *(
            "unknown_1  0:03\nWelcome.",
            "Ada Lovelace  0:05\nOne. Two.",
            "1:07\n[laughter]",
            "?  1:02:05\nWho?",
        ),
    ]
    assert (document.paragraphs[0].style.name, document.paragraphs[6].runs[0].style.font.bold) == (
        "Title",
        True,
    )
    assert (document.core_properties.title, document.core_properties.author) == ("show", "")


def test_the_same_result_gives_the_same_bytes_on_another_day(monkeypatch):
    today = write(TALK, "docx")
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert write(TALK, "docx") == today


def test_a_long_turn_is_several_paragraphs_that_end_with_sentences():
    talk = result(*((n, n + 1, "a", "And so it goes on" + "." * (n % 2)) for n in range(100)), a="Ada")
    paragraphs = write(talk, "md").strip().split("\n\n")[4:]
    assert len(paragraphs) == 3
    assert all(each.startswith("**Ada** (") and each.endswith(".") for each in paragraphs)


@pytest.mark.parametrize("text", HOSTILE)
def test_text_stays_text_in_markdown(text):
    plain = text.replace("\x0b\x00", "")
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for speaker in ("a", None):
        talk = attrs.evolve(result((None, None, speaker, text), a=text), recording=text)
        blocks = markdown.parse(write(talk, "md"))
        inline = [block.children for block in blocks if block.type == "inline"]
        assert {token.type for tokens in inline for token in tokens} <= {
            "text",
            "strong_open",
            "strong_close",
        }
        shown = ["".join(token.content for token in tokens) for tokens in inline]
        assert (shown[0], shown[-1]) == (plain, f"{plain}: {plain}" if speaker else plain)


def test_text_stays_text_in_word():
    talk = result(
        *((n, n + 1, "ab"[n % 2], text) for n, text in enumerate(HOSTILE)), a="<w:b/> & Co", b="أحمد"
    )
    assert said(parse(write(talk, "docx"), ".docx")) == [*said(talk)[:-1], ("أحمد", "x_y")]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("README.md", write(TALK, "md").encode()),
        ("notes.md", b"# Notes\n\nAda: Hello.\n\nBen: Hi.\n"),
        ("notes.md", b"# Notes\n\n## Transcript\n\nComing soon.\n"),
        ("notes.md", b"# Usage\n\n```\n" + write(TALK, "md").encode() + b"```\n"),
        ("notes.md", "# Hélène\n".encode("cp1252")),
    ],
    ids=range(5),
)
def test_other_markdown_is_no_transcript(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    found = spkplug.probe(tmp_path / name)
    assert (found.kind, found.format) == (None, None)


def test_our_documents_are_read_after_someone_mends_them():
    document = docx.Document(io.BytesIO(write(TALK, "docx")))
    document.paragraphs[6].runs[0].text = "Charles Babbage"
    document.paragraphs[8].insert_paragraph_before("Three.")
    document.save(data := io.BytesIO())
    text = (
        write(TALK, "md")
        .replace("**unknown_1** (", "**Charles Babbage** (")
        .replace("Two.", "Two.\n\nThree.")
    )
    for found in (
        parse(data.getvalue(), ".docx"),
        parse(("\ufeff" + text).replace("\n", "\r\n").encode(), ".md"),
    ):
        assert said(found)[:3] == [
            ("Charles Babbage", "Welcome."),
            ("Ada Lovelace", "One. Two."),
            ("Ada Lovelace", "Three."),
        ]


def in_a_table(document):
    rows = [
        ("Time", "Speaker", "Text"),
        ("0:03", "Ada Lovelace", "Welcome back."),
        ("0:05", "Ben", "Thanks."),
    ]
    for row, texts in zip(document.add_table(3, 3).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text


@pytest.mark.parametrize(
    "make",
    [
        lambda: word_file(
            *(
                "Weekly-20260603_120041-Meeting Recording",
                "June 3, 2026, 4:00PM",
                "1m 6s",
                "\nBen started transcription",
            ),
            *(
                "\nAda Lovelace   0:03\nWelcome\nback.",
                "\nBen   0:05\nThanks.",
                "\nBen stopped transcription",
            ),
        ),
        lambda: word_file(
            "0:0:3.0 --> 0:0:4.250\nAda Lovelace\nWelcome back.", "0:0:5.0 --> 0:0:6.0\nBen\nThanks."
        ),
        lambda: word_file(
            "Audio file",
            "show.m4a",
            "Transcript",
            "00:00:03 Ada Lovelace",
            "Welcome back.",
            "00:00:05 Ben",
            "Thanks.",
        ),
        lambda: word_file(edit=in_a_table),
    ],
    ids=["Teams", "older Teams", "Word", "a table"],
)
def test_other_programs_transcripts(make):
    found = parse(make(), ".docx")
    assert said(found) == [("Ada Lovelace", "Welcome back."), ("Ben", "Thanks.")]
    assert [start for start, _ in times(found)] == [3, 5]


def test_tracked_changes_are_read_as_accepted():
    def track(document):
        paragraph = document.paragraphs[0]
        for change, text in (("w:del", " goat."), ("w:ins", " boat.")):
            paragraph._p.append(element := OxmlElement(change))
            element.append(paragraph.add_run(text)._r)

    assert said(parse(word_file("Ada: A", "Ben: Yes.", edit=track), ".docx"))[0] == ("Ada", "A boat.")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped("word/document.xml", "<a>" * 500)[:-30], "damaged Word document"),
        (zipped("word/document.xml", "<a>"), "damaged Word document"),
        (zipped("word/document.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), "XML entities"),
        (zipped("word/document.xml", " " * 1_000_001), "more than 1 MB"),
        (zipped("xl/workbook.xml", "<a/>"), "holds no transcript"),
        (b"\xd0\xcf\x11\xe0" + bytes(500), "password"),
    ],
    ids=range(6),
)
def test_a_bad_word_file_gets_a_message(monkeypatch, data, message):
    monkeypatch.setattr(word_reading, "MAX_XML_BYTES", 1_000_000)
    with pytest.raises(InputError, match=message):
        parse(data, ".docx")


def test_a_markdown_script_is_read_but_show_notes_are_not(tmp_path):
    (path := tmp_path / "ep.md").write_text("# Episode 12\n\n" + "**Peter:** Hi.\n\n**Carla**: Hello.\n" * 2)
    assert said(spkplug.read(path)) == [("Peter", "Hi."), ("Carla", "Hello.")] * 2
    path.write_text("# Episode 12\n\n**Host:** Peter\n\n**Guest:** Carla\n\n**Date:** 4 January\n")
    assert spkplug.probe(path).format is None
