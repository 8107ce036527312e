import attrs
import pytest

import spkplug
from spkplug import Format, InputError, PluginError, Registry, Timing, UsageError, document
from transcript_files import parse, result, said, srt

WESTERN = ["Zoë: Café’s open — it’s “fine”.", "René: Où est la bibliothèque ?"]
RUSSIAN = ["Иван: Привет, как твои дела сегодня?", "Мария: Спасибо, всё хорошо, а у тебя?"]


@pytest.mark.parametrize(
    ("encoding", "lines"),
    [
        *((name, WESTERN) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le")),
        ("cp1252", [*WESTERN, *(f"Zoë: We left on day {n}, and the ferry came back." for n in range(20))]),
        ("cp1251", RUSSIAN),
        ("cp1250", ["Paweł: Dzień dobry, jak się pani dziś czuje?", "Małgorzata: Dziękuję, już lepiej."]),
    ],
)
def test_usual_encodings(tmp_path, encoding, lines):
    path = tmp_path / "Épisode 一.SRT"
    path.write_bytes(srt(*lines).replace("\n", "\r\n").encode(encoding))
    found = spkplug.read(path)
    assert (found.recording, [": ".join(turn) for turn in said(found)]) == ("Épisode 一", lines)


def test_a_doubtful_encoding_is_asked_for(tmp_path):
    (path := tmp_path / "a.srt").write_bytes(srt("Hélène: Hello.", "Bob: Hi.").encode("cp1252"))
    with pytest.raises(InputError, match=r"a\.srt: .*too little text.*--encoding"):
        spkplug.read(path)
    found = [spkplug.read(path, encoding="cp1252"), spkplug.probe(path, encoding="latin-1").result]
    for each in [*found, *spkplug.read_all(path, encoding="Windows-1252")]:
        assert said(each)[0] == ("Hélène", "Hello.")
    with pytest.raises(InputError, match="line 3: a byte is not valid utf-8"):
        spkplug.read(path, encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_encoding_given_for_a_batch_leaves_its_unicode_files_alone(tmp_path, encoding):
    (path := tmp_path / "a.txt").write_text("\n".join(WESTERN), encoding)
    assert said(spkplug.read(path, encoding="cp1251"))[0][0] == "Zoë"


@pytest.mark.parametrize("call", [spkplug.read, spkplug.read_all, spkplug.probe])
@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_a_usage_error(tmp_path, call, name):
    with pytest.raises(UsageError, match=f"--encoding {name}"):
        call(tmp_path / "a.srt", encoding=name)


@pytest.mark.parametrize("filler", [0, 200])
def test_a_stray_byte_garbles_nothing_else(tmp_path, filler):
    text = "Hélène: Hello.\n" + "Bob: We went to the harbour and saw the ferry leave.\n" * filler
    (path := tmp_path / "a.txt").write_bytes(text.encode() + b"Bob: Caf\xe9 au lait.")
    with pytest.raises(InputError, match=rf"line {filler + 2}: .*not valid UTF-8.*--encoding .such as utf-8"):
        spkplug.read(path)
    found = said(spkplug.read(path, encoding="utf-8"))
    assert (found[0], found[-1]) == (("Hélène", "Hello."), ("Bob", "Caf\ufffd au lait."))


def test_a_terminals_colours_are_dropped(tmp_path):
    (path := tmp_path / "a.txt").write_text("\x1b[31mAda\x1b[0m: Hi.\n\x1b[32mBen\x1b[0m: Yes.")
    assert said(spkplug.read(path)) == [("Ada", "Hi."), ("Ben", "Yes.")]


def test_json_with_a_character_cut_in_two_is_read(tmp_path):
    (path := tmp_path / "a.json").write_bytes(
        '[{"start": 0, "end": 1, "text": "Hélène", "x": "'.encode() + b'\xc3"}]'
    )
    assert said(spkplug.read(path)) == said(spkplug.read(path, encoding="cp1252")) == [(None, "Hélène")]


def test_json_is_never_taken_for_a_code_page(tmp_path):
    text = '[{"start": 0, "end": 9, "text": "' + " ".join(RUSSIAN) + '"}]'
    (path := tmp_path / "a.json").write_bytes(text.encode("cp1251"))
    with pytest.raises(InputError, match=r"not valid UTF-8.*--encoding"):
        spkplug.read(path)
    assert said(spkplug.read(path, encoding="cp1251")) == [(None, " ".join(RUSSIAN))]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("Hélène", each) for each in ("cp1252", "utf-8", "utf-8-sig", "utf-16")),
        ("Zoë O’Brien", "cp1252"),
        ("Иван Петров", "cp1251"),
        ("Paweł Małgorzata Dziękuję", "cp1250"),
    ],
)
def test_a_short_list_of_names_reads_as_excel_saved_it(tmp_path, name, encoding):
    (path := tmp_path / "a.csv").write_bytes(
        f"recording,speaker,name\r\nep1,@1:02,{name}\r\n".encode(encoding)
    )
    assert document.Document.open(path, name_list=True).text.endswith(f",{name}\n")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.srt", srt("Hello."), ("transcript", Timing.CUES, "srt")),
        ("a.json", '[{"word": "Hi", "start": 0, "end": 1}]', ("transcript", Timing.WORDS, "whisper")),
        ("a.txt", "Ada: Hello.", ("transcript", Timing.UNTIMED, "txt")),
        ("a.rttm", "SPEAKER a 1 0 1 <NA> <NA> Ada", ("labels", Timing.CUES, "rttm")),
        ("a.txt", "0.0\t1.0\tAda\n", ("labels", Timing.CUES, "audacity")),
        ("a.srt", "Not subtitles", (None, Timing.UNTIMED, "srt")),
        ("a.json", '{"title": "A download"}', (None, Timing.UNTIMED, None)),
        ("a.json", '{"segments": [{"sta', (None, Timing.UNTIMED, "json")),
        ("a.csv", "name,gender\nAda,f", (None, Timing.UNTIMED, None)),
        ("a.mp3", "", (None, Timing.UNTIMED, None)),
    ],
)
def test_probe(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text)
    found = spkplug.probe(tmp_path / name)
    assert (found.kind, found.timing, found.format) == expected
    assert found.result is not None if found.kind else name in found.problem


def test_several_recordings_in_one_file(tmp_path):
    (tmp_path / "all.rttm").write_text("SPEAKER a 1 0 1 <NA> <NA> x\nSPEAKER b 1 2 1 <NA> <NA> y")
    assert [result.recording for result in spkplug.read_all(tmp_path / "all.rttm")] == ["a", "b"]
    assert spkplug.read(tmp_path / "all.rttm", "b").turns() == [(2, 3, "y")]


@pytest.mark.parametrize("name", ["csv", "rttm"])
def test_several_results_are_written_into_one_file(tmp_path, name):
    results = [attrs.evolve(result((n, n + 1, "x")), recording=each) for n, each in enumerate("ab")]
    (path := tmp_path / f"all.{name}").write_text(
        spkplug.default_registry().of_kind("format")[name]().write_all(results), "utf-8"
    )
    assert [spkplug.read(path, each).turns() for each in "ab"] == [[(0, 1, "x")], [(1, 2, "x")]]
    with pytest.raises(UsageError, match="holds one recording"):
        spkplug.default_registry().of_kind("format")["srt"]().write_all(results)


def test_uem(tmp_path):
    path = tmp_path / "all.uem"
    path.write_text(";; scored\nmy show 1 0 10.5\nmy show\tNA\t20,5\t30\n")
    assert spkplug.read_uem(path) == {"my show": [(0, 10.5), (20.5, 30)]}
    path.write_text("show 1 0\n")
    with pytest.raises(InputError, match="line 1"):
        spkplug.read_uem(path)


@pytest.mark.parametrize(
    ("data", "message"), [(None, "cannot be read"), (bytes(range(256)), "not a text file")]
)
def test_unreadable_files(tmp_path, data, message):
    if data:
        (tmp_path / "a.srt").write_bytes(data)
    with pytest.raises(InputError, match=message):
        spkplug.read(tmp_path / "a.srt")


def test_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "MAX_BYTES", 2_000_000)
    (tmp_path / "a.srt").write_bytes(b" " * 2_000_001)
    with pytest.raises(InputError, match="larger than 2 MB"):
        spkplug.read(tmp_path / "a.srt")


@pytest.mark.parametrize("depth", [document.MAX_NESTING + 1, 200_000])
def test_the_nesting_limit(depth):
    with pytest.raises(InputError, match="nested more than 100 deep"):
        parse("[" * depth + "]" * depth, ".json")


def test_a_later_format_is_asked_first_and_named_when_it_fails():
    @attrs.frozen(kw_only=True, slots=False)
    class Faulty(Format):
        name = "faulty"
        suffixes = (".txt",)

        def recognizes(self, document):
            return True

        def read(self, document):
            raise KeyError("oops")

    registry = Registry({"format": {**spkplug.default_registry().of_kind("format"), "faulty": Faulty}})
    with pytest.raises(PluginError, match=r"format faulty failed.*oops"):
        spkplug.read_text("Ada: Hello.", ".txt", "show", registry)
