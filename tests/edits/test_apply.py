import json
from pathlib import Path

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spkplug import Document, InputError, Result, Segment, Speaker, Word
from spkplug_edits.applying import apply, replay
from spkplug_edits.history import edits_of, state_of, unedited
from spkplug_edits.records import Followers, Line, Merge, Move, Name, Reword, Split, Voice
from spkplug_formats import Json


def result_of(*rows, names=(), words=False):
    """From (start, end, speaker, text). With `words`, each word of a line lasts equally long."""
    segments = []
    for start, end, id, *text in rows:
        said = text[0].split() if text and words else []
        step = (end - start) / len(said) if said else 0
        timed = tuple(Word(w, start + n * step, start + (n + 1) * step, id) for n, w in enumerate(said))
        segments.append(Segment(start, end, id, *text, words=timed))
    ids = dict.fromkeys(row[2] for row in rows if row[2])
    speakers = tuple(Speaker(id, id, 0.95, "voice", id) if id in names else Speaker(id) for id in ids)
    return Result("talk", tuple(segments), speakers)


def rows_of(result):
    return [(s.start, s.end, result.labels().get(s.speaker), s.text) for s in result.segments]


def who(result):
    return [row[2] for row in rows_of(result)]


def stored(result):
    return Json().read(Document(Path("talk.json"), Json().write(result), "talk"))


TALK = result_of(
    (0.0, 4.0, "Ada", "It is an engine."),
    (4.0, 8.0, "u1", "Is it? Yes, indeed."),
    (5.0, 6.0, "u2", "Hm."),
    (9.0, 11.0, "Ada", "It weaves."),
    (12.0, 13.0, None, "[music]"),
    names=["Ada"],
    words=True,
)
UNTIMED = result_of(*((None, None, id, text) for id, text in ["aX", "bY", "aY", ("b", "So it is. No.")]))


def test_a_withdrawn_name_stays_neither_as_the_id_nor_as_the_voice():
    after = apply(TALK, [Name(Voice.of(TALK, "Ada"), "")])
    assert after.speakers[0] == Speaker("unnamed_1", source="correction")
    assert {word.speaker for word in after.segments[0].words} == {"unnamed_1"}


def test_a_name_that_another_speaker_has_merges_the_two():
    after = apply(TALK, [Name(Voice.of(TALK, "u1"), "Ada")])
    assert who(after) == ["Ada", "Ada", "u2", "Ada", None]
    assert [each.id for each in after.speakers] == ["Ada", "u2"]


def test_merging_a_named_voice_into_an_unnamed_one_keeps_the_name():
    assert who(apply(TALK, [Merge(Voice.of(TALK, "Ada"), Voice.of(TALK, "u1"))]))[:2] == ["Ada", "Ada"]


def test_a_voice_that_only_talks_under_another_can_be_named():
    assert who(apply(TALK, [Name(Voice.of(TALK, "u2"), "Cy")]))[1:3] == ["u1", "Cy"]


@pytest.mark.parametrize(("to", "label"), [("ada", "Ada"), ("Cy", "Cy"), ("", "unnamed_1"), ("u1", "u1")])
def test_a_move_changes_one_line_even_under_another(to, label):
    after = apply(TALK, [Move(Line.of(TALK, 2), to)])
    assert who(after) == ["Ada", "u1", label, "Ada", None]
    assert [state_of(each) for each in after.segments] == [None, None, "moved", None, None]
    assert "u2" not in after.labels()


def test_a_split_uses_the_words_times_and_keeps_the_order_of_time():
    assert rows_of(apply(TALK, [Split(Line.of(TALK, 1), 2)]))[1:4] == [
        (4.0, 6.0, "u1", "Is it?"),
        (5.0, 6.0, "u2", "Hm."),
        (6.0, 8.0, "u1", "Yes, indeed."),
    ]


@pytest.mark.parametrize("word", [0, 4, -1])
def test_a_split_must_fall_between_words(word):
    with pytest.raises(InputError, match="between two of its words"):
        apply(TALK, [Split(Line.of(TALK, 1), word)])


def test_corrected_words_share_the_time_of_those_that_they_replace():
    line = apply(TALK, [Reword(Line.of(TALK, 0), "It is a  fine engine.")]).segments[0]
    assert line.text == "It is a fine engine."
    assert [(w.text, w.start, w.end) for w in line.words[2:]] == [
        ("a", 2, 2.5),
        ("fine", 2.5, 3),
        ("engine.", 3, 4),
    ]


def test_untimed_lines_are_told_apart_by_their_words_and_their_order():
    after = apply(UNTIMED, [Move(Line.of(UNTIMED, 2), "Cy"), Split(Line.of(UNTIMED, 3), 3)])
    assert [row[2:] for row in rows_of(after)] == [
        ("a", "X"),
        ("b", "Y"),
        ("Cy", "Y"),
        ("b", "So it is."),
        ("b", "No."),
    ]


def test_a_follower_never_takes_a_line_that_the_user_set():
    confirmed = apply(TALK, [Move.confirming(TALK, 3)])
    followers = Followers(
        Voice.of(TALK, "Ada"), Voice.of(TALK, "u1"), (Line.of(TALK, 0), Line.of(TALK, 3)), (0.9, 0.9)
    )
    after = apply(confirmed, [Move(Line.of(TALK, 2), "u1", (followers,))])
    assert who(after)[:4] == ["u1", "u1", "u1", "Ada"]
    assert [state_of(each) for each in after.segments[:4]] == ["followed", None, "moved", "confirmed"]


OLD = result_of((0.0, 10.0, "u1"), (10.5, 14.0, "u2"), (14.5, 20.0, "u1"), (21.0, 23.0, "u2"))


def test_with_a_new_model_a_name_follows_the_speech_and_not_the_number():
    new = result_of((0.1, 9.8, "u2"), (10.4, 14.1, "u1"), (14.6, 20.0, "u2"), (21.0, 23.2, "u1"))
    assert who(apply(new, [Name(Voice.of(OLD, "u1"), "Ada")])) == ["Ada", "u1", "Ada", "u1"]


def test_with_a_new_model_that_merges_two_voices_both_names_hold():
    new = result_of((0.0, 20.0, "u1"), (21.0, 23.0, "u1"))
    after = apply(new, [Name(Voice.of(OLD, "u1"), "Ada"), Name(Voice.of(OLD, "u2"), "Ben")])
    assert [row[:3] for row in rows_of(after)] == [
        (0, 10.5, "Ada"),
        (10.5, 14, "Ben"),
        (14, 20, "Ada"),
        (21, 23, "Ben"),
    ]


def test_with_a_new_model_a_moved_line_is_cut_out_of_a_longer_one_and_spares_a_reply():
    new = result_of((0.0, 20.0, "u1"), (11.0, 11.5, "u3"))
    assert who(apply(new, [Move(Line.of(OLD, 1), "Cy")])) == ["u1", "Cy", "u3", "u1"]


def test_with_other_lines_a_correction_finds_its_words():
    new = result_of((0.0, 2.0, "a", "It is"), (2.0, 5.0, "b", "an engine. Is"), words=True)
    after = apply(new, [Reword(Line.of(TALK, 0), "It was an engine!")])
    assert [each.text for each in after.segments] == ["It was", "an engine! Is"]


def test_an_edit_that_has_no_place_stays_on_record_and_applies_again_later():
    steps = edits_of(apply(OLD, [Move(Line.of(OLD, 3), "Cy")]))
    shorter, unplaced = replay(result_of((0.0, 10.0, "u1")), steps)
    assert (who(shorter), unplaced) == (["u1"], steps)
    assert who(apply(OLD, edits_of(stored(shorter))))[3] == "Cy"


def test_a_damaged_history_is_an_error_that_says_what_to_do():
    with pytest.raises(InputError, match="Delete that key"):
        edits_of(attrs.evolve(TALK, extra={"edits": {"steps": [{"kind": "paint"}]}}))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from([TALK, UNTIMED, OLD]), st.data())
def test_any_edits_survive_the_file_and_replay_and_undo_exactly(start, data):
    states = [stored(start)]
    for _ in range(data.draw(st.integers(1, 6))):
        now = states[-1]
        line = st.integers(0, len(now.segments) - 1).map(lambda index, now=now: Line.of(now, index))
        voice = st.sampled_from([Voice.of(now, each.id) for each in now.speakers])
        name = st.sampled_from(["Ada", "Ben", "u1", ""])
        record = data.draw(
            st.builds(Name, voice, name)
            | st.builds(Merge, voice, voice)
            | st.builds(Move, line, voice | name, st.just(()))
            | st.builds(Split, line, st.integers(0, 2), st.sampled_from([None, 3.0]))
            | st.builds(Reword, line, st.sampled_from(["", "It is.", "Yes, an engine. So"]))
        )
        try:
            states.append(stored(apply(now, [record])))
        except InputError:
            assert isinstance(record, Split)
    steps = edits_of(states[-1])
    for count, state in enumerate(states):
        assert Json().write(apply(unedited(states[-1]), steps[:count])) == Json().write(state)
    assert json.loads(Json().write(states[-1]))["version"] == 1
