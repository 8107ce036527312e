import json
from pathlib import Path

import numpy as np
import pytest

from spkplug import InputError, OutputError, Timing
from spkplug_formats import read_parsed
from transcript_files import parse, said, srt, times, write

HELLO = [(1.0, 1.4, "Hello,"), (1.5, 2.0, "Ada."), (2.5, 3.0, "Hi.")]


def words(text, start, end, who, scale=1, **more):
    return [
        {text: word, start: a * scale, end: b * scale, **({"speaker": who[n == 2]} if who else {}), **more}
        for n, (a, b, word) in enumerate(HELLO)
    ]


def aws_item(content, start=None, end=None, **more):
    timed = {"type": "pronunciation", "start_time": start, "end_time": end}
    return {"alternatives": [{"content": content}], **(timed if start else {"type": "punctuation"}), **more}


AWS_ITEMS = [
    *(aws_item("Hello", "1.0", "1.4"), aws_item(","), aws_item("Ada", "1.5", "2.0"), aws_item(".")),
    *(aws_item("Hi", "2.5", "3.0"), aws_item(".")),
]
AWS_TURNS = [{"start_time": at, "speaker_label": who} for at, who in [("0", ""), ("1", "0"), ("2.5", "1")]]
REV = [
    {"type": "text", "value": "Hello", "ts": 1.0, "end_ts": 1.4},
    {"type": "punct", "value": ", "},
    {"type": "text", "value": "Ada.", "ts": 1.5, "end_ts": 2.0},
]
DIALECTS = {
    "whisperx": {
        "segments": [
            {"start": 1, "end": 2, "text": " Hello, Ada.", "speaker": "0"},
            {"start": 2.5, "end": 3, "text": " Hi.", "speaker": "1"},
        ]
    },
    "a bare list, unordered, in milliseconds": [
        {"start": 2500, "end": 3000, "text": "Hi.", "speaker": 1},
        {"start": 1000, "end": 2000, "text": "Hello, Ada.", "speaker": 0.0},
    ],
    "insanely-fast-whisper": {
        "speakers": [
            {"timestamp": [1, 2], "text": "Hello, Ada.", "speaker": "0"},
            {"timestamp": [2.5, 3], "text": "Hi.", "speaker": "1"},
        ],
        "chunks": [],
    },
    "whisper.cpp": {
        "transcription": [
            {"offsets": {"from": 1000, "to": 2000}, "text": "Hello, Ada. [SPEAKER_TURN]", "speaker": "0"},
            {"offsets": {"from": 2500, "to": 3000}, "text": "Hi.", "speaker": "1"},
        ]
    },
    "only words": {"text": "Hello, Ada. Hi.", "words": words("word", "start", "end", "01")},
    "assemblyai": {"utterances": None, "words": words("text", "start", "end", "01", 1000)},
    "deepgram": {
        "results": {
            "channels": [{"alternatives": [{"words": words("punctuated_word", "start", "end", (0, 1))}]}]
        }
    },
    "aws": {"results": {"items": AWS_ITEMS, "speaker_labels": {"segments": AWS_TURNS}}},
    "rev": {
        "monologues": [
            {"speaker": 0, "elements": REV},
            {"speaker": 1, "elements": [{"value": "Hi.", "timestamp": "00:00:02,500", "end_ts": 3}]},
        ]
    },
    "podcast, in milliseconds": {
        "segments": [
            {"startTime": 1000, "endTime": 2000, "body": "Hello, Ada.", "speaker": "0"},
            {"startTime": 2500, "endTime": 3000, "body": "Hi.", "speaker": "1"},
        ]
    },
    "podcast": {
        "segments": [
            {"startTime": 1, "endTime": 2, "body": "Hello, Ada.", "speaker": "0"},
            {"startTime": "2.5", "endTime": "3", "body": "Hi.", "speaker": "1"},
        ]
    },
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_gives_the_same_turns(dialect):
    found = parse(DIALECTS[dialect], ".json")
    assert said(found) == [("0", "Hello, Ada."), ("1", "Hi.")]
    assert times(found) == [(1.0, 2.0), (2.5, 3.0)]


def test_words_listed_apart_join_their_segments():
    segments = [{"start": 1, "end": 2, "text": "Hello, Ada."}, {"start": 2.5, "end": 3, "text": "Hi."}]
    found = parse({"segments": segments, "words": words("word", "start", "end", None)}, ".json")
    assert [len(segment.words) for segment in found.segments] == [2, 1]
    assert Timing.of(found) == Timing.WORDS


def test_whisper_cpp_tokens_become_words():
    pieces = [("[_BEG_]", 0, 0), (" Love", 0, 300), ("lace", 300, 600), (" spoke", 600, 900), (".", 900, 950)]
    tokens = [{"text": text, "offsets": {"from": a, "to": b}} for text, a, b in pieces]
    segment = {"offsets": {"from": 0, "to": 950}, "text": " Lovelace spoke.", "tokens": tokens}
    found = parse({"transcription": [segment]}, ".json").segments[0].words
    assert [(w.text, w.start, w.end) for w in found] == [("Lovelace", 0, 0.6), ("spoke.", 0.6, 0.95)]


def test_gaps_in_segments_and_words_lose_nothing():
    text = """{"segments": [
        {"start": 1, "end": 2, "text": "In 1843", "words": [{"word": "1843", "start": NaN, "speaker": "A"}]},
        {"start": 3, "end": 3}, {"start": 4, "end": null, "text": "Cut off"},
        {"start": 30, "end": 9, "text": "x"}]}"""
    found = parse(text, ".json")
    assert said(found) == [("A", "In 1843"), (None, ""), (None, "Cut off"), (None, "x")]
    assert times(found) == [(1, 2), (3, 3), (4, 4.8), (30, 30)]


def test_one_word_over_half_a_minute_is_still_seconds():
    assert times(parse({"segments": [{"start": 0, "end": 30, "text": "you"}]}, ".json")) == [(0, 30)]


def test_channels_are_different_speakers():
    channel = {"alternatives": [{"words": [{"word": "hi", "start": 0, "end": 1, "speaker": 0}]}]}
    assert len(parse({"results": {"channels": [channel, channel]}}, ".json").speakers) == 2


def test_silence_is_an_empty_transcript():
    assert parse({"text": "", "segments": [], "language": "en"}, ".json").segments == ()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"name": "left-pad", "version": "1.0.0"}, "holds no transcript"),
        ({"status": "error", "error": "no audio", "utterances": None}, "did not finish.*no audio"),
        ({"segments": [{"start": "soon", "end": 1, "text": "x"}]}, "'soon' is not a time"),
        ('{"segments": [\n{"start": 1,', "line 2: not valid JSON"),
    ],
)
def test_other_json_gets_a_message(data, message):
    with pytest.raises(InputError, match=message):
        parse(data, ".json")


def mutations(value):
    """The value with each of its parts in turn replaced by one of another type."""
    yield from (None, True, -1, 10**400, "x\ud800", [], [[1]], {"a": {}})
    if isinstance(value, dict):
        for key in value:
            yield from ({**value, key: changed} for changed in mutations(value[key]))
    elif isinstance(value, list) and value:
        yield from ([changed, *value[1:]] for changed in mutations(value[0]))


@pytest.mark.parametrize("dialect", [*DIALECTS, "spkplug"])
def test_a_value_of_the_wrong_type_gives_a_result_or_a_message(dialect):
    own = json.loads(Path(__file__).with_name("result_v1.json").read_text(encoding="utf-8"))
    outcomes = set()
    for data in mutations(DIALECTS.get(dialect, own)):
        try:
            found = parse(json.dumps(data), ".json")
            for name in ("json", "vtt", "ass", "csv"):
                write(found, name).encode()
            outcomes.add("result")
        except (InputError, OutputError):
            outcomes.add("message")
    assert outcomes == {"result", "message"}


SEGMENTS = [{"start": 0.5, "end": 2.0, "text": " Hello there.", "speaker": "SPEAKER_00"}]


@pytest.mark.parametrize(
    ("data", "language"),
    [
        ({"segments": SEGMENTS, "language": "german"}, "de"),
        ({"segments": SEGMENTS, "language_code": "fra"}, "fr"),
        ({"segments": SEGMENTS, "language": "de", "task": "translate"}, "en"),
        ({"transcription": SEGMENTS, "result": {"language": "pt"}}, "pt"),
        ({"transcription": SEGMENTS, "result": {"language": "auto"}}, None),
        ({"utterances": SEGMENTS, "language_code": "en_us"}, "en"),
        ({"results": {"items": [], "language_code": "es-US"}}, "es"),
        ({"results": {"channels": [{"detected_language": "nl"}]}}, "nl"),
    ],
)
def test_a_recogniser_states_its_language(data, language):
    found = parse(data, ".json")
    assert (found.language, found.pipeline) == (language, {"words": "recognised"})


def test_subtitles_may_state_a_language_and_are_not_marked_as_recognised():
    found = parse("WEBVTT\nKind: captions\nLanguage: de-AT\n\n00:01.000 --> 00:02.000\nServus.", ".vtt")
    assert (found.language, found.pipeline) == ("de", {})


@pytest.mark.parametrize(
    "data",
    [
        {"status": "completed", "result": {"segments": SEGMENTS, "language": "en"}},
        {"id": 7, "output": {"data": {"segments": SEGMENTS}}},
        {"result": SEGMENTS},
        {"segments": {"segments": SEGMENTS}},
        [{"segments": SEGMENTS}],
        {"data": {"utterances": [SEGMENTS[0] | {"start": 500, "end": 2000}]}},
    ],
)
def test_a_transcript_inside_a_servers_answer_is_read(data):
    found = parse(data, ".json")
    assert (said(found), times(found)) == ([("SPEAKER_00", "Hello there.")], [(0.5, 2)])


def test_a_parsed_transcript_may_hold_numpys_numbers():
    aligned = [
        {"word": "Route", "start": np.float32(0.5), "end": np.float64(1)},
        {"word": "66", "start": np.nan},
    ]
    found = read_parsed({"segments": ({"start": 0.5, "end": np.int64(2), "words": aligned},)}, "talk")
    assert (found.recording, said(found), times(found)) == ("talk", [(None, "Route 66")], [(0.5, 2)])
    assert [word.start for word in found.segments[0].words] == [0.5, None]
    with pytest.raises(InputError, match="holds a generator"):
        read_parsed({"segments": (each for each in SEGMENTS)}, "talk")


def timed_by_whisper_cpp(*texts):
    return [{"offsets": {"from": 200 * n, "to": 200 * n + 200}, "text": text} for n, text in enumerate(texts)]


PIECES = ["", " I", "'m", " Mar", "a", " Qu", "ill", "."]


@pytest.mark.parametrize(
    ("suffix", "data"),
    [
        (".json", {"transcription": timed_by_whisper_cpp(*PIECES)}),
        (
            ".json",
            {
                "transcription": [
                    {"text": "".join(PIECES), "tokens": timed_by_whisper_cpp(*PIECES), "offsets": {}}
                ]
            },
        ),
        (".json", [{"word": text, "start": n / 5, "end": (n + 1) / 5} for n, text in enumerate(PIECES)]),
    ],
)
def test_a_piece_with_no_space_before_it_joins_the_word_before(suffix, data):
    (segment,) = parse(data, suffix).segments
    assert segment.text == "I'm Mara Quill."
    assert [(w.text, w.start, w.end) for w in segment.words] == [
        ("I'm", 0.2, 0.6),
        ("Mara", 0.6, 1),
        ("Quill.", 1, 1.6),
    ]


def test_a_word_that_is_cut_between_cues_or_segments_is_whole_again():
    assert [text for _, text in said(parse(srt(*PIECES[1:]), ".srt"))] == ["I'm", "Mara", "Quill."]
    rows = "".join(f'{200 * n},{200 * n + 200},"{text}"\n' for n, text in enumerate(PIECES))
    printed = "".join(f"[00:0{n}.000 --> 00:0{n + 1}.000]  {text}\n" for n, text in enumerate(PIECES))
    for found in (parse("start,end,text\n" + rows, ".csv"), parse(printed, ".txt")):
        assert [text for _, text in said(found)] == ["I'm", "Mara", "Quill."]
    cut = parse(
        {"transcription": timed_by_whisper_cpp(" We left the har", "bour at noon.", " It rained.")}, ".json"
    )
    assert [text for _, text in said(cut)] == ["We left the harbour at noon.", "It rained."]
    stripped = parse({"transcription": timed_by_whisper_cpp("We left the", "harbour at noon.")}, ".json")
    assert len(stripped.segments) == 2


@pytest.mark.parametrize("keys", [("start", "stop"), ("t0", "t1"), ("start", "end")])
@pytest.mark.parametrize("scale", [1, 100, 1000])
def test_the_unit_of_time_follows_from_the_pace_of_the_words(keys, scale):
    spans = [(1, 5), (6, 10)]
    text = "Welcome back to the harbour report, and the tide is in."
    rows = [{keys[0]: start * scale, keys[1]: end * scale, "text": text} for start, end in spans]
    assert times(parse(rows, ".json")) == spans


def test_a_few_words_over_a_whole_window_are_still_timed_in_seconds():
    rows = [{"start": 30.0 * n, "end": 30.0 * n + 30, "text": "Thank you."} for n in range(3)]
    assert times(parse(rows, ".json"))[-1] == (60, 90)
