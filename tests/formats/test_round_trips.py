import unicodedata
from itertools import accumulate, groupby
from operator import itemgetter

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spkplug import Candidate, Evidence, Result, Segment, Speaker, Word, name_key
from transcript_files import parse, result, said, times, write

seeded = settings(derandomize=True, max_examples=30, deadline=None, database=None)
NAMES = ["Ada Lovelace", "Zoë O'Brien", "Robert Downey Jr.", "张伟", "Иван Петров", "أحمد", "Lovelace, Ada"]
AWKWARD = [
    *"<>&{}\\\"',;:=|#\t\n",
    "<i>",
    "</v>",
    "&amp;",
    "\\N",
    "{\\b1}",
    "-->",
    "00:01.000",
    "NOTE",
    *("*", "**", "_", "`", "[a](b)", "(0:03)", "\\*"),
    "1",
    "😀",
]
text = st.lists(
    st.sampled_from([*AWKWARD, " ", "é", "a", "Note: "]) | st.characters(categories=["L", "P", "S"])
)
line = text.map(lambda parts: " ".join(unicodedata.normalize("NFC", "so " + "".join(parts)).split()))
share = st.integers(0, 1000).map(lambda n: n / 1000)


@st.composite
def talks(draw):
    """Turns in order, each by another person than the last. Times are whole hundredths, as in ASS."""
    segments, now, who = [], 0, 0
    for _ in range(draw(st.integers(2, 5))):
        start = now + draw(st.integers(0, 500_000))
        now = start + draw(st.integers(1, 1000))
        who = (who + draw(st.integers(1, len(NAMES) - 1))) % len(NAMES)
        segments.append(Segment(start / 100, now / 100, f"S{who}", draw(line)))
    return Result("show", tuple(segments), tuple(Speaker(f"S{n}", name) for n, name in enumerate(NAMES)))


SUFFIXES = {"srt": ".srt", "vtt": ".vtt", "ass": ".ass", "txt": ".txt", "csv": ".csv", "podcast": ".json"}
SUFFIXES |= {"textgrid": ".TextGrid", "audacity": ".txt", "json": ".json", "md": ".md", "docx": ".docx"}
SUBTITLES, HANDOUTS = ("srt", "vtt", "ass"), ("md", "docx")


@pytest.mark.parametrize("name", [name for name in SUFFIXES if name not in SUBTITLES + HANDOUTS])
@seeded
@given(talks())
def test_names_words_and_times_survive(name, talk):
    again = parse(write(talk, name, **({"times": True} if name == "txt" else {})), SUFFIXES[name])
    assert said(again) == said(talk)
    assert times(again) == times(talk)


@pytest.mark.parametrize("name", SUBTITLES)
@seeded
@given(talks())
def test_subtitles_keep_each_speakers_words(name, talk):
    # After an unfinished sentence, a full name that is used once cannot be told from a title.
    talk = attrs.evolve(talk, segments=tuple(attrs.evolve(s, text=f"{s.text}.") for s in talk.segments))
    again = parse(write(talk, name), SUFFIXES[name])
    # A cue of nothing but punctuation is nobody's.
    owners = accumulate(said(again), lambda before, cue: (cue[0] or before[0], cue[1]))
    turns = [(who, "".join(text for _, text in cues)) for who, cues in groupby(owners, itemgetter(0))]
    assert [(who, text.replace(" ", "")) for who, text in turns] == [
        (who, text.replace(" ", "")) for who, text in said(talk)
    ]
    assert {start for start, _ in times(talk)} <= {start for start, _ in times(again)}


@pytest.mark.parametrize("name", HANDOUTS)
@settings(seeded, max_examples=15)
@given(talks(), st.booleans())
def test_documents_keep_names_words_and_whole_seconds(name, talk, timed):
    if not timed:
        talk = attrs.evolve(
            talk, segments=tuple(attrs.evolve(s, start=None, end=None) for s in talk.segments)
        )
    again = parse(write(talk, name), SUFFIXES[name])
    assert said(again) == said(talk)
    assert [start for start, _ in times(again)] == [start and int(start) for start, _ in times(talk)]


@pytest.mark.parametrize("name", ["rttm", *SUFFIXES])
@pytest.mark.parametrize(
    "labels",
    [
        ["unknown_1"],
        ["unknown_1", "unknown_2", "unknown_1"],
        ["Ada", "Ben", "Ada"],
        ["Ada Lovelace", "Zoë O'Brien"],
        ["penny", "sam", "penny", "sam"],
        ["张伟", "李明", "张伟", "李明"],
    ],
)
def test_an_audio_only_result_is_read_back(name, labels):
    names = {label: label for label in labels if not label.startswith("unknown")}
    talk = result(*((3 * at + 0.25, 3 * at + 2.5, label) for at, label in enumerate(labels)), **names)
    again = parse(write(talk, name), SUFFIXES.get(name, ".rttm"))
    assert [(name_key(who or ""), text) for who, text in said(again)] == [
        (name_key(each), "") for each in labels
    ]
    assert times(again) == times(talk)


@pytest.mark.parametrize(
    "name", ["rttm", "textgrid", "audacity", "csv", "vtt", "ass", "txt", "podcast", "md"]
)
@seeded
@given(talks())
def test_bare_labels_survive(name, talk):
    talk = attrs.evolve(talk, segments=tuple(attrs.evolve(s, text="") for s in talk.segments))
    again = parse(write(talk, name), SUFFIXES.get(name, ".rttm"))
    assert [(name_key(who), text) for who, text in said(again)] == [
        (name_key(who), "") for who, _ in said(talk)
    ]
    assert times(again) == times(talk)


evidence = st.lists(st.builds(Evidence, st.none() | line, st.none() | share, line, share), max_size=2).map(
    tuple
)
candidates = st.lists(st.builds(Candidate, line, share, evidence), max_size=2).map(tuple)
extra = st.dictionaries(st.sampled_from(["score", "notes"]), share | st.lists(line, max_size=2))
words = st.lists(
    st.builds(Word, line, st.none() | share, st.just(2.0), st.sampled_from([None, "a"]), extra), max_size=2
)
segments = st.builds(
    Segment, share, st.just(2.0), st.sampled_from([None, "a"]), line, share, words.map(tuple), extra
)
speakers = st.builds(
    Speaker, st.just("a"), st.none() | line, share, st.just("text"), line, evidence, candidates
)


@seeded
@given(
    st.builds(
        Result, line, st.lists(segments, max_size=3).map(tuple), st.tuples(speakers), share, extra=extra
    )
)
def test_json_holds_the_whole_result(whole):
    assert parse(write(whole, "json"), ".json") == whole
