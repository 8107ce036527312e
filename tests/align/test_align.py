from pathlib import Path

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spkplug import Result, Segment, Word, assign_speakers, read, speaker_spans
from spkplug_align.assign import is_diarized
from spkplug_align.audio_clock import lag_of, on_audio_clock, shifted
from spkplug_align.dialogue import dialogue_parts, is_speech
from spkplug_align.fit import fit_of
from transcript_files import parse, result, said, srt, times

HEARD = result((0, 2, "a"), (2.2, 4, "b"), a="Ada")


def timed(text, *edges):
    words = tuple(Word(word, a, b) for word, a, b in zip(text.split(), edges, edges[1:], strict=False))
    return Result("show", (Segment(0, 4, None, text, words=words),))


def test_a_cue_without_word_times_or_dashes_is_not_split():
    (cue,) = assign_speakers(result((0, 3, None, "Ready? Not yet.")), HEARD).result.segments
    assert (cue.start, cue.end, cue.speaker) == (0, 3, "a")
    assert cue.confidence == pytest.approx(2 / 2.8, abs=0.01)


def test_word_times_split_a_cue():
    found = assign_speakers(timed("Are you ready? Not yet.", 0, 0.5, 1, 2.1, 3, 4), HEARD).result
    assert said(found) == [("Ada", "Are you ready?"), ("b", "Not yet.")]
    assert times(found) == [(0, 2.1), (2.1, 4)]
    assert [(word.speaker, word.extra["confidence"] > 0.9) for word in found.segments[1].words] == [
        ("b", True)
    ] * 2


def test_a_word_timed_a_little_late_stays_with_its_sentence():
    found = assign_speakers(timed("Are you ready? Not yet.", 0, 1, 2.1, 2.45, 3, 4), HEARD).result
    assert said(found)[0] == ("Ada", "Are you ready?")


def test_a_word_without_times_goes_with_its_neighbours():
    found = assign_speakers(timed("Which year? In 1843 then.", 0, 1, 2.1, None, None, 4), HEARD).result
    assert said(found)[1] == ("b", "In 1843 then.")


def test_dashes_split_a_cue_where_the_voice_changes():
    found = assign_speakers(
        result((0, 4, None, "- Well? - It is not ready, and never will be.")), HEARD
    ).result
    assert [who for who, _ in said(found)] == ["Ada", "b"]
    assert times(found) == [(0, 2), (2, 4)]


def test_a_second_speaker_who_was_not_heard_gets_no_name():
    found = assign_speakers(result((0, 1.5, None, "- Is it ready to run? - No.")), HEARD).result
    assert said(found) == [("Ada", "- Is it ready to run?"), (None, "- No.")]


def test_sounds_songs_and_silence_get_no_speaker():
    cues = result((0, 1, None, "[door slams]"), (1, 2, None, "♪ La la ♪"), (10, 11, None, "Anyone?"))
    assert [who for who, _ in said(assign_speakers(cues, HEARD).result)] == [None] * 3


def test_an_empty_transcript_hides_no_turn():
    assert assign_speakers(result(), HEARD).result == HEARD


def test_a_label_that_keeps_falling_on_one_voice_names_it():
    transcript = parse(
        srt("JOE: One.", "Two.", "JOE: Three.", "Four.", "Five.", "MAN: Six.", "Seven."), ".srt"
    )
    heard = result((0, 2, "u1"), (2, 4, "u2"), (4, 8, "u1"), (8, 14, "u2"))
    assert not is_diarized(transcript)
    found = assign_speakers(transcript, heard).result
    assert [who for who, _ in said(found)] == ["JOE", "u2", "JOE", "JOE", "u2", "MAN", "u2"]


def conversation(seed, shift=0.0):
    random = np.random.default_rng(seed)
    edges = np.cumsum(random.uniform([0.1, 0.8], [1.0, 4.0], (160, 2))).reshape(-1, 2) + 20
    who = np.cumsum(random.integers(1, 3, len(edges))) % 3
    heard = result(*((a, b, f"v{n}") for (a, b), n in zip(edges.tolist(), who, strict=True)))
    cues = result(*((a + shift - 0.1, b + shift + 0.2, None, "Words.") for a, b in edges.tolist()))
    return cues, heard


def test_cues_that_fit_give_no_notice():
    assert fit_of(*conversation(0)).notices == ()


def test_late_cues_give_a_notice_and_still_the_right_speakers():
    cues, heard = conversation(0, shift=7)
    aligned = assign_speakers(cues, heard)
    assert "do not fit the speech" in aligned.notices[0] and "s late" in aligned.notices[0]
    assert [s.speaker for s in aligned.result.segments] == [s.speaker for s in heard.segments]
    assert times(aligned.result) == times(cues)


@pytest.mark.parametrize("shift", [-2.4, 1.2, 2.4, 6])
def test_a_short_file_that_is_shifted_as_a_whole_has_one_lag_from_its_first_cue_on(shift):
    demo = Path(__file__).parents[2] / "examples/demo"
    cues, heard = read(demo / "scene.srt"), read(demo / "scene.rttm")
    late = attrs.evolve(cues, segments=tuple(shifted(each, shift) for each in cues.segments))
    aligned = assign_speakers(late, heard)
    assert "19 of 19" in aligned.notices[0]
    assert [lag_of(each) for each in aligned.result.segments] == pytest.approx([-shift] * 19, abs=0.25)
    assert said(aligned.result) == said(assign_speakers(cues, heard).result)
    resynced = on_audio_clock(aligned.result)
    assert np.allclose(times(resynced)[1:], times(cues)[1:], atol=0.25)
    assert not any(map(lag_of, resynced.segments))


def test_cues_of_another_recording_give_a_notice_and_no_confidence():
    aligned = assign_speakers(conversation(1)[0], conversation(2)[1])
    assert "do not fit the speech" in aligned.notices[0]
    assert max(segment.confidence or 0 for segment in aligned.result.segments) <= 0.5


def test_clean_spans_leave_out_silence_overlap_and_a_diarizers_slips():
    transcript = result((0, 10, "S0", "One."), (10, 12, "S1", "Two."), (50, 51, "S2", "Past the end."))
    heard = attrs.evolve(result((1, 6, "a"), (3, 4, "b"), (8, 12, "b")), duration=20)
    spans = {id: found.round(2).tolist() for id, found in speaker_spans(transcript, heard).items()}
    assert spans == {"S0": [[1, 3], [4, 6]], "S1": [[10, 12]]}


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("-Well? -No.", 2),
        ("Well? - No.", 2),
        ("- I was - No!", 2),
        (">> A >> B >> C", 3),
        ("So - well - no.", 1),
        ("Cold. -5 now.", 1),
    ],
)
def test_dialogue_dashes(text, count):
    assert len(dialogue_parts(text)) == count


@pytest.mark.parametrize(
    ("text", "speech"), [("(sighs) Fine.", True), ("- * Sing *", False), ("#1 fan", True), ("...", False)]
)
def test_speech(text, speech):
    assert is_speech(text) == speech


moment = st.integers(0, 100).map(lambda n: n / 10)
span = st.tuples(moment, moment).map(sorted)
word = st.builds(Word, st.sampled_from(["a", "b.", "-", "- c?", "♪"]), st.none() | moment, st.none() | moment)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    span,
    st.lists(word, max_size=6),
    st.booleans(),
    st.lists(st.tuples(span, st.sampled_from("xyz")), max_size=5),
)
def test_no_word_is_lost_and_parts_stay_in_order_inside_their_cue(cue, words, with_times, turns):
    segment = Segment(*cue, None, " ".join(word.text for word in words), words=tuple(words) * with_times)
    found = assign_speakers(Result("show", (segment,)), result(*((*when, who) for when, who in turns))).result
    edges = [edge for part in found.segments for edge in (part.start, part.end)]
    assert " ".join(part.text for part in found.segments) == segment.text
    assert sum(len(part.words) for part in found.segments) == len(segment.words)
    assert edges == sorted(edges) and [edges[0], edges[-1]] == cue
    assert all(
        0 <= (part.confidence or 0) <= 1 and part.speaker in (None, *found.labels())
        for part in found.segments
    )
