"""Recognised words: cutting speech into chunks for them, giving them speakers, and timing text with them."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spkplug import SAMPLE_RATE, Word
from spkplug_align.chunks import recognise_speech
from spkplug_align.transcribed import sentences
from spkplug_align.untimed import align_text
from transcript_files import parse, result, said, times, write


def spoken(text, start=0.0, each=0.5):
    return [Word(word, start + n * each, start + (n + 1) * each) for n, word in enumerate(text.split())]


def script(*lines):
    return result(*((None, None, *line.split(": ", 1)) for line in lines))


def filler(count, prefix="w"):
    return " ".join(f"{prefix}{number}" for number in range(count))


def test_a_segment_is_a_sentence_of_one_speaker():
    words = spoken("Dr. Ray met J. Doe in the U.S. Army. So did I. Really? he asked.")
    found = sentences(words, result((0, 6, "a"), (6, 7.5, "b")))
    assert said(found) == [
        ("a", "Dr. Ray met J. Doe in the U.S. Army."),
        ("a", "So did I."),
        ("b", "Really? he asked."),
    ]
    assert all(word.speaker == each.speaker for each in found.segments for word in each.words)


def test_the_speaker_may_change_inside_a_sentence():
    found = sentences(spoken("and then we went no we did not."), result((0, 2, "a"), (2, 4, "b")))
    assert said(found) == [("a", "and then we went"), ("b", "no we did not.")]
    assert times(found) == [(0, 2), (2, 4)]


def test_a_reply_under_another_voice_gets_its_words_or_stays_as_a_turn():
    diarization = result((0, 9, "a"), (1, 1.5, "b"), (2, 2.5, "b"))
    found = sentences(spoken("It works. Yeah. We tried it twice."), diarization)
    assert said(found) == [("a", "It works."), ("b", "Yeah."), ("a", "We tried it twice."), ("b", "")]
    assert times(found)[-1] == (2, 2.5)


def test_a_word_far_from_every_turn_goes_to_the_nearest_with_no_confidence():
    found = sentences(spoken("Hello.", 7), result((0, 1, "a"), (9, 10, "b")))
    assert [(each.speaker, each.confidence) for each in found.segments if each.text] == [("b", 0)]


def test_without_words_the_diarization_stays():
    diarization = result((0, 1, "a"), (2, 3, "b"))
    assert sentences([], diarization) == diarization


def test_words_without_punctuation_break_at_pauses():
    words = spoken(filler(50)) + spoken(filler(40), 25.5) + spoken("end", 50)
    assert times(sentences(words, result((0, 51, "a")))) == [(0, 25), (25.5, 45.5), (50, 50.5)]


def test_chinese_gets_no_spaces():
    assert said(sentences(spoken("你 好。 再见。"), result((0, 2, "a")))) == [
        ("a", "你好。"),
        ("a", "再见。"),
    ]


def test_text_keeps_its_speakers_and_wording_and_gets_times():
    text = script("Ann: Good evening, I am Ailsa Chang.", "Bob: It cost $5 - or so they say (laughs).")
    aligned = align_text(text, spoken("Good evening I am Elsa Chang it cost five dollars or so they say", 10))
    assert said(aligned.result) == said(text) and not aligned.notices
    assert times(aligned.result) == [(10, 13), (13, 17)]
    assert aligned.result.segments[0].words[4] == Word("Ailsa", 12, 12.5, "Ann")


def test_a_missed_word_stays_with_its_own_line_across_a_pause():
    text = script("Ann: one two three four.", "Bob: Well, five six seven.")
    aligned = align_text(text, spoken("one two three") + spoken("five six seven", 20))
    assert times(aligned.result) == [(0, 1.9), (19.6, 21.5)]


def test_a_passage_that_the_text_lacks_goes_to_nobody():
    text = script("Ann: we will be right back Kathryn.", "Bob: Thanks Jon, so as I said.")
    heard = spoken(
        f"we will be right back Catherine {filler(40)} thanks {filler(18, 'x')} Thanks John so as I said"
    )
    aligned = align_text(text, heard)
    assert np.allclose(times(aligned.result), [(0, 3), (32.5, 35.5)], atol=0.1)
    assert "speech that is not in the text, about 59 of its 71 words" in aligned.notices[0]


def test_a_passage_that_was_cut_from_the_audio_gets_no_length():
    text = script(f"Ann: {filler(20)}.", f"Bob: {filler(20, 'cut')}.", f"Ann: {filler(20, 'z')}.")
    aligned = align_text(text, spoken(filler(20)) + spoken(filler(20, "z"), 15))
    assert times(aligned.result) == [(0, 10), (10, 10), (15, 25)]
    assert "not in the recording, about 20 of its 60 words" in aligned.notices[0]
    assert said(aligned.result) == said(text) and "Bob" not in write(aligned.result, "srt")


def test_a_person_s_only_line_keeps_its_subtitle_though_the_recogniser_missed_it():
    text = script(f"Ann: {filler(20)}.", "Child: Yeah.", f"Ann: {filler(20, 'z')}.")
    aligned = align_text(text, spoken(filler(20)) + spoken(filler(20, "z"), 11))
    assert ("Child", "Yeah.") in said(parse(write(aligned.result, "vtt"), ".vtt"))


def test_headings_stay_in_the_result_without_a_speaker_and_get_no_subtitle():
    text = result(
        (None, None, "Title", "The new girl"),
        (None, None, "Ann", "Hello, what is your name?"),
        (None, None, "Ann", "INT. OFFICE - DAY"),
        (None, None, "Bob", "Mm-hm."),
        (None, None, "Bob", "They call me Bob."),
    )
    heard = spoken("this recording is from us hello what is your name") + spoken("they call me Bob", 10)
    aligned = align_text(text, heard)
    assert said(aligned.result) == [
        (None, "Title: The new girl"),
        said(text)[1],
        (None, "INT. OFFICE - DAY"),
        *said(text)[3:],
    ]
    assert [each.id for each in aligned.result.speakers] == ["Ann", "Bob"]
    assert 'Nobody says 2 of the text\'s lines, such as "Title: The new girl"' in aligned.notices[0]
    subtitles = parse(write(parse(write(aligned.result, "json"), ".json"), "vtt"), ".vtt")
    assert [line for _, line in said(subtitles)] == [
        "Hello, what is your name?",
        "Mm-hm.",
        "They call me Bob.",
    ]
    assert times(subtitles)[0] == (2.5, 5)


def test_a_title_that_is_read_out_is_speech():
    text = result((None, None, None, "EPISODE 12 - THE NEW GIRL"), (None, None, "Ann", "What is your name?"))
    aligned = align_text(text, spoken("episode twelve a new girl what is your name"))
    assert times(aligned.result) == [(0, 2.5), (2.5, 4.5)] and not aligned.notices


@pytest.mark.parametrize("heard", ["", "the cat and the dog sat in the sun"])
def test_the_text_of_another_recording_stays_untimed(heard):
    text = script("Ann: The price of the bread and the milk rose.")
    aligned = align_text(text, spoken(heard))
    assert aligned.result == text and "does not fit" in aligned.notices[0]


def test_text_that_repeats_itself_is_timed_in_order():
    aligned = align_text(script(*[f"Ann: {filler(10)}."] * 300), spoken(f"{filler(9)} oops " * 300))
    assert times(aligned.result) == [(5 * n, 5 * n + 5) for n in range(300)]


def test_chinese_text_is_timed_by_its_characters():
    aligned = align_text(
        script("Ann: 今天天气很好。", "Bob: 我们出去吧。"), spoken("今天 天气 很好 我们 出去 吧")
    )
    assert times(aligned.result) == [(0, 1.5), (1.5, 3)]


phrase = st.lists(st.sampled_from(["a b c", "d.", "-", "(e)", "ff", "a " * 9]), max_size=8).map(" ".join)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(phrase, max_size=4), phrase)
def test_timed_text_loses_no_word_and_its_times_are_in_order(lines, heard):
    text = script(*(f"Ann: {line}" for line in lines))
    timed = align_text(text, spoken(heard)).result
    assert [line.removeprefix("Ann: ") for _, line in said(timed)] == lines
    if timed != text:
        words = [word for each in timed.segments for word in each.words]
        edges = [time for word in words for time in (word.start, word.end)]
        assert [word.text for word in words if word.text != "Ann:"] == " ".join(lines).split()
        assert edges == sorted(edges) and edges[0] >= 0


def plateaus(spans, length):
    """Audio in which word n is a constant level, which tells n."""
    samples = np.zeros(round(length * SAMPLE_RATE), np.float32)
    for number, (start, end) in enumerate(np.round(spans * SAMPLE_RATE).astype(int)):
        samples[start:end] = 1000 + number
    return samples


def read_plateaus(chunks):
    """A recogniser for `plateaus`, which garbles a word that is cut short."""
    for chunk in chunks:
        assert len(chunk) <= 20 * SAMPLE_RATE
        edges = np.flatnonzero(np.diff(chunk, prepend=-1, append=-1))
        yield [
            Word(
                str(int(chunk[a]) - 1000) if b - a > 0.39 * SAMPLE_RATE else "cut",
                a / SAMPLE_RATE,
                b / SAMPLE_RATE,
            )
            for a, b in pairwise(edges)
            if chunk[a]
        ]


@pytest.mark.parametrize("pauses", [[0.0], [0, 0, 0.05, 0.3], [0, 0, 0, 0.1, 0.4, 6]])
@pytest.mark.parametrize("one_turn", [False, True])
def test_chunks_cut_no_word_and_the_words_keep_their_times(pauses, one_turn):
    ends = np.cumsum(0.4 + np.random.default_rng(0).choice(pauses, 200)) + 3
    spans = np.stack([ends - 0.4, ends], axis=1).round(2)
    audio = np.array_split(plateaus(spans, ends[-1] + 2), 17)
    speech = np.array([[spans[0, 0], ends[-1]]]) if one_turn else spans
    words = recognise_speech(iter(audio), speech, read_plateaus, 20)
    assert [word.text for word in words] == [str(number) for number in range(200)]
    assert np.allclose([(word.start, word.end) for word in words], spans, atol=0.002)


def test_only_speech_reaches_the_recogniser():
    spans = np.array([[1, 1.4], [30, 30.4], [60, 60.4]])
    assert [word.text for word in recognise_speech([plateaus(spans, 70)], spans[::2], read_plateaus, 20)] == [
        "0",
        "2",
    ]
    assert recognise_speech([plateaus(spans, 70)], np.zeros((0, 2)), read_plateaus, 20) == ()
