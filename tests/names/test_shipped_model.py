import re
import subprocess
import sys

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from name_scenes import confidence, conversation, named, shipped
from spkplug import Conversation, Evidence, Segment, UsageError
from spkplug_names import Ngram
from spkplug_names.lists import name_lists

INTERVIEW = """
    A: Good evening. I'm Grace Hopper. Joining me now is Ada Lovelace. Welcome.
    B: Thanks for having me, Grace.
    A: Last week President Charles Babbage said that the bridge is safe. Is it?
    B: We measured it twice, and we think so.
    A: Ada Lovelace, thank you.
    B: Thank you.
"""
BOTH = {"A": "Grace Hopper", "B": "Ada Lovelace"}
UNCLEAR = """
    A: The town has changed a great deal. Maria Okafor has seen it all, and so have many others.
    B: It used to be much quieter around here.
    A: The council meets again next month.
"""


def test_names_host_and_guest_with_the_words_that_prove_it():
    answers = shipped().resolve(conversation(INTERVIEW))
    assert named(INTERVIEW) == BOTH
    assert answers["A"][0].evidence[0] == Evidence("show", 0.0, "I'm Grace Hopper.")
    assert answers["B"][0].evidence[0].text in ("Joining me now is Ada Lovelace.", "Ada Lovelace, thank you.")


def test_evidence_is_timed_by_its_own_cue_within_a_turn():
    script = "A: Good evening, and welcome.\nA: It is late. I'm Grace\nA: Hopper. Here is the news."
    (evidence,) = shipped().resolve(conversation(script))["A"][0].evidence
    assert evidence == Evidence("show", 5.0, "I'm Grace Hopper.")


@pytest.mark.parametrize("words", ["Hello, I'm Ada Lovelace.", "My name is Ada Lovelace, and I work here."])
def test_a_clear_self_introduction_is_sure_enough_to_learn_a_voice(words):
    script = f"A: {words} Today we talk about bridges.\nB: Are they safe?\nA: We think so."
    assert confidence(script, "A", "Ada Lovelace") >= 0.99


@pytest.mark.parametrize("words", ["I'm Ada Lovelace.", "i'm ada lovelace"])
def test_a_name_with_almost_no_other_words(words):
    assert named(f"A: {words}", threshold=0.8) == {"A": "Ada Lovelace"}


def test_a_short_radio_interview_in_which_nobody_names_the_host():
    script = """
        A: President Tom Hardy signed the water bill today. Farmers are not sure what it means for them. \
           Ozoda Karimbek teaches law at the state university. She joins us now. Welcome to the program.
        B: Good to be here.
        A: What does Hardy want?
        B: Hardy wants the rivers to be shared more fairly, and that will take many years.
        A: Ozoda Karimbek, thanks very much.
        B: You're welcome.
    """
    assert named(script) == {"B": "Ozoda Karimbek"}


def test_a_show_s_title_is_not_its_host_s_name():
    script = """
        A: Jeffrey Park, host of "Cousin Jeff Chronicles," joins us now. Jeff, what do you make of it?
        B: It is a hard question, and we have been asking it for years.
        A: Thank you, Jeff.
    """
    assert named(script, threshold=0.5) == {"B": "Jeffrey Park"}


def test_a_name_that_cannot_be_the_known_speaker_s_is_likelier_the_other_s():
    script = "A: It rained all week.\nB: That's right, Maria.\nC: We should leave soon."
    assert (
        confidence(script, "C", "Maria", known={"A": "Tom Hardy"}) > confidence(script, "C", "Maria") + 0.05
    )


def test_three_people_introduce_each_other():
    script = """
        A: Come in, come in. I'm Priya Raman, and this is my partner, Tomasz Wilk.
        B: Thanks, Priya. And I'd like you to meet Odile Marchand, who runs the kitchen.
        C: Thank you, Tomasz. It is a pleasure to be here.
        A: So, Odile, what are we cooking?
        C: Soup, as always.
    """
    assert named(script) == {"A": "Priya Raman", "B": "Tomasz Wilk", "C": "Odile Marchand"}


def test_lower_case_text_without_punctuation():
    plain = "\n".join(
        f"{segment.speaker}: {segment.text.lower().replace('.', '').replace(',', '').replace('?', '')}"
        for segment in conversation(
            INTERVIEW.replace("Grace Hopper", "Nora Hoskins").replace("Grace", "Nora")
        ).segments
    )
    assert named(plain) == {"A": "Nora Hoskins", "B": "Ada Lovelace"}


def test_a_first_name_alone_goes_to_the_one_addressed():
    script = """
        A: Hey Ada, how are you?
        B: Fine, thanks. What is new?
        A: Not much. Ada, did you finish the report?
        B: I did, last night.
        A: Thanks, Ada.
    """
    assert named(script) == {"B": "Ada"}


@pytest.mark.parametrize(
    "script",
    [
        "A: Angela Merkel gave a speech today.\nB: I think Merkel is wrong.\nA: She has a point, though.",
        "A: I'm Ada Lovelace's brother, and I run the shop.\nB: How long have you done that?",
        'A: He looked at me and said, "I\'m John Smith, and I own this place."\nB: What did you do?',
        "A: Hallo, ik ben Anna de Vries en dit is Peter Jansen.\nB: Dank je, Anna. Het is leuk.",
        "A: Ciao, sono Marco Rossi.\nB: Grazie, Marco.",
        "A: 大家好，我是王伟。\nB: 谢谢。",
    ],
)
def test_names_no_one(script):
    assert named(script, threshold=0.5) == {}


def test_two_who_talk_to_each_other_do_not_share_a_name():
    assert list(named(INTERVIEW, threshold=0.3).values()).count("Ada Lovelace") == 1


def test_a_person_split_in_two_keeps_the_name_under_both_ids():
    script = INTERVIEW + "C: That is all for tonight. I'm Grace Hopper. Thanks for listening."
    assert named(script, threshold=0.5) == {**BOTH, "C": "Grace Hopper"}


def test_a_cast_limits_the_names_and_spells_them():
    assert named(INTERVIEW, threshold=0, cast=("Ada Loveless", "Alan Turing"))["B"] == "Ada Loveless"
    assert "A" not in named(INTERVIEW, threshold=0.1, cast=("Ada Loveless", "Alan Turing"))


def test_a_cast_completes_a_first_name_unless_two_share_it():
    script = "A: Hi, I'm Ada, and I work here.\nB: Good to meet you."
    assert named(script, cast=("Ada Lovelace", "Alan Turing")) == {"A": "Ada Lovelace"}
    assert named(script, cast=("Ada Lovelace", "Ada Byron")) == {}


def test_a_known_name_counts_against_giving_it_to_another():
    assert confidence(UNCLEAR, "B", "Maria Okafor", known={"A": "Maria Okafor"}) < (
        confidence(UNCLEAR, "B", "Maria Okafor") / 2
    )
    assert "A" not in shipped().resolve(conversation(INTERVIEW, known={"A": "Someone Else"}))


def test_gender_is_soft_evidence():
    woman, unheard, man = (
        confidence(UNCLEAR, "B", "Maria Okafor", female=f) for f in ({"B": 1}, {}, {"B": 0})
    )
    assert woman > unheard > man > 0


def test_gender_never_disputes_a_self_introduction():
    script = "A: Hello, I'm Ada Lovelace.\nB: Good to meet you."
    assert confidence(script, "A", "Ada Lovelace", female={"A": 0.0}) == confidence(
        script, "A", "Ada Lovelace"
    )


def test_a_voice_too_weak_alone_decides_with_the_words():
    like, unlike = ({"B": {"maria_okafor": score}} for score in (3.5, -3.5))
    assert confidence(UNCLEAR, "B", "Maria Okafor", voice_scores=like) > 0.9
    assert (
        confidence(UNCLEAR, "B", "Maria Okafor", voice_scores=unlike)
        < confidence(UNCLEAR, "B", "Maria Okafor")
        < 0.9
    )


def test_a_group_can_be_switched_off_but_not_on():
    heard = conversation(UNCLEAR, female={"B": 0.0})
    assert attrs.evolve(shipped(), groups=("clr",)).resolve(heard) == shipped().resolve(conversation(UNCLEAR))
    with pytest.raises(UsageError, match="not trained with the group triggers"):
        attrs.evolve(shipped(), groups=("triggers",)).resolve(heard)


def test_the_shipped_rules_find_a_self_introduction():
    assert Ngram.shipped().resolve(conversation(INTERVIEW))["A"][0].name == "Grace Hopper"


def test_no_pattern_holds_a_name():
    weights = shipped().weights
    ordinary = {word for use in ("COMMON", "LOWER", "EITHER") for word in weights["words"][use]}
    patterns = [*weights["dialogue.patterns"], *Ngram.shipped().weights["rules"]]
    words = {word.strip("<>^$") for pattern in patterns for word in pattern.split()}
    assert len(words) > 1000
    assert (words - ordinary) & name_lists().given <= {word + "s" for word in ordinary}


def test_a_start_imports_only_the_resolvers_classes():
    code = "import sys, spkplug; spkplug.default_registry(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    own = {each.partition(".")[2] for each in modules if each.startswith("spkplug_names.")}
    assert own == {"base", "groups", "maxent", "ngram"}


def test_naming_imports_nothing_heavy():
    code = (
        "import sys, spkplug, spkplug_names\n"
        "said = spkplug.Segment(0, 1, 'A', 'My name is Ada Lovelace.')\n"
        "assert spkplug_names.Maxent.shipped().resolve(spkplug.Conversation(segments=(said,)))\n"
        "assert not {'scipy', 'sklearn', 'faker', 'nicknames'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


WORDS = re.split(
    " ", "I'm Ada Lovelace Dr. van J. and the is , . 's - é 42 ♪ \n if soy der d'Anne 我是 _ Elsa"
)
TEXTS = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join) | st.text(max_size=8)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(["A", "B", "C", None]), TEXTS), max_size=6),
    st.lists(TEXTS.filter(str.strip), max_size=3).map(tuple),
    st.sampled_from([None, "en", "es", "de", "fr", "zh", "xx"]),
    st.booleans(),
)
def test_any_text_gives_ordered_probabilities_with_evidence(lines, names, language, is_cast):
    segments = tuple(Segment(None, None, who, text) for who, text in lines)
    knowledge = {"cast": names} if is_cast else {"spellings": names, "notes": "\n".join(names)}
    said = Conversation(segments=segments, language=language, **knowledge)
    assert all(heard != written for heard, written in shipped().respellings(said).items())
    assert shipped().notice(said) != ""
    for who, candidates in shipped().resolve(said).items():
        confidences = [each.confidence for each in candidates]
        assert who in "ABC"
        assert confidences == sorted(confidences, reverse=True)
        assert all(0 < each.confidence < 1 for each in candidates)
        assert all(each.name in names if is_cast and names else each.evidence[0].text for each in candidates)
