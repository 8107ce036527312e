from pathlib import Path
from random import Random

import attrs
import numpy as np
import pytest

from name_scenes import conversation, scene
from simulate_names_broadcast import simulated_broadcasts
from simulate_names_talk import simulated_talks
from spkplug import InputError, Model, ModelError, NamedConversation, UsageError, default_registry
from spkplug.testing import make_conversation
from spkplug_names import FeatureGroup, Maxent, Ngram, Positions, Triggers, learning
from spkplug_names.augmentation import (
    lower_cased,
    misheard,
    with_cast,
    with_late_changes,
    with_lost_punctuation,
    with_split_speaker,
    with_wrong_turns,
)
from spkplug_names.loglinear import Choices, fit_weights
from spkplug_names.network import Options, forward, inputs_of, normalised
from spkplug_names.ngram import backed_off, combined
from spkplug_names.table import Table

EXAMPLES = [make_conversation(seed) for seed in range(12)]
UNSEEN = make_conversation(99)


def best(resolver, example):
    return {who: each[0].name for who, each in resolver.resolve(example.conversation).items()}


@pytest.mark.parametrize("row", list(Maxent().ablation()))
def test_each_row_of_the_ablation_learns_and_survives_saving(row, tmp_path):
    trained = Maxent().ablation()[row].fit(EXAMPLES)
    Model(trained).save(tmp_path / "model.zip")
    assert best(trained, UNSEEN) == UNSEEN.names
    assert Model.load(tmp_path / "model.zip").component.resolve(UNSEEN.conversation) == trained.resolve(
        UNSEEN.conversation
    )


def test_a_model_stored_with_fewer_measures_gives_the_answers_that_it_gave_then():
    """The file is from release 0.1.0. Never rebuild it."""
    answers = Model.load(Path(__file__).with_name("maxent_v1.zip")).component.resolve(UNSEEN.conversation)
    assert [(each[0].name, each[0].confidence) for each in answers.values()] == [
        ("Maria Walker", pytest.approx(0.999208, abs=2e-6)),
        ("Robert Brown", pytest.approx(0.998624, abs=2e-6)),
    ]


def test_a_model_trained_on_other_features_is_refused():
    trained = Maxent().fit(EXAMPLES)
    names = [list(stage) for stage in trained.weights["dialogue.features"]]
    assert all(len(set(stage)) == len(stage) for stage in names)
    names[1][0] = "pitch"
    with pytest.raises(ModelError, match=r"trained on the feature 'pitch'.*spkplug train"):
        attrs.evolve(trained, weights={**trained.weights, "dialogue.features": names}).resolve(
            UNSEEN.conversation
        )


@pytest.mark.parametrize("simulated", [simulated_broadcasts, simulated_talks])
def test_simulations_leave_no_slot_unfilled_and_label_every_speaker(simulated):
    talk = " ".join(
        f"That was number {n} on the long list. Is it number {n} that you mean? So it seems to all of them."
        for n in "abcdefghij" * 9
    )
    source = NamedConversation(conversation(f"A: {talk}"), {"A": "Ada Lovelace"})
    for example in simulated([source], 100):
        assert {each.speaker for each in example.conversation.segments} == set(example.names)
        assert not any(set(each.text) & set("<>{}|()\0") for each in example.conversation.segments)


def test_a_small_corpus_gives_no_sure_name_from_words_unlike_its_own():
    unlike = conversation("A: Good evening. I'm Anna Berg. Joining me now is Tom Reed.\nB: Hello.")
    answers = Maxent().fit(EXAMPLES[:8], seed=2).resolve(unlike)
    assert [each[0].name for each in answers.values()] == ["Anna Berg", "Tom Reed"]


def test_learns_another_language():
    def spanish(seed):
        random = Random(seed)
        firsts = random.sample(["Ana", "Luis", "Marta", "Pablo", "Lucía", "Iker", "Noa", "Hugo"], 3)
        host, guest, absent = map(
            " ".join, zip(firsts, random.sample(["Ruiz", "Gil", "Sanz", "Ortiz"], 3), strict=True)
        )
        script = f"""
            A: Buenas noches, soy {host}. Hoy nos acompaña {guest}.
            B: Gracias por la invitación.
            A: Ayer dijo {absent} que el puente es seguro.
            B: No lo creo.
        """
        return NamedConversation(conversation(script), {"A": host, "B": guest})

    trained = Maxent().fit([spanish(seed) for seed in range(12)])
    assert best(trained, spanish(50)) == spanish(50).names
    assert trained.resolve(UNSEEN.conversation) == {}


def test_a_subclass_adds_a_feature_group():
    class SaidFirst(FeatureGroup):
        name = "order"

        def features(self, scene, speaker, name):
            yield f"speaker {speaker}, mention {scene.names[name].mentions[0]}"

    class Mine(Maxent):
        feature_groups = (*Maxent.feature_groups, SaidFirst())

    trained = Mine().paper("order").fit(EXAMPLES)
    assert trained.weights["features"]["order speaker 1, mention 1"] > 1
    assert best(trained, UNSEEN) == UNSEEN.names


def test_the_paper_s_model_is_not_sure_of_a_name_just_because_it_is_the_only_one():
    only = conversation("A: We think that Tom Hardy is safe.\nB: We measured it.")
    ((best, *_),) = Maxent().paper("triggers").fit(EXAMPLES).resolve(only).values()
    assert best.confidence < 0.6


def test_an_unknown_group_lists_the_known():
    with pytest.raises(UsageError, match=r"no feature group 'pitch'.*triggers, positions"):
        default_registry().create(Maxent, "maxent", {"groups": "pitch"})


@pytest.mark.parametrize("resolver", [Ngram(), Maxent()])
def test_says_why_it_cannot_learn_or_run(resolver):
    with pytest.raises(ModelError, match="untrained"):
        resolver.resolve(UNSEEN.conversation)
    with pytest.raises(InputError, match="No transcript gives"):
        resolver.fit([attrs.evolve(UNSEEN, names={})])
    with pytest.raises(InputError, match="No speaker's name is said"):
        resolver.fit([attrs.evolve(UNSEEN, names={"SPEAKER_00": "Quentin Zyx"})])


def test_triggers_are_the_papers_ngrams_with_categories():
    read = scene("A: So this is Ada Lovelace from yesterday.\nB: Yes.")
    fired = set(Triggers().features(read, 1, 0))
    assert len(fired) == 8
    assert {"next: is [name]", "next: this is [name] from [day]"} < fired


def test_the_seven_positions():
    read = scene("\n".join(f"{who}: We like Ada Lovelace." for who in "ABABABA"))
    steps = {f"{step} {edge}" for step in ("before", "in", "after") for edge in ("first", "last")}
    assert set(Positions().features(read, 1, 0)) == {*steps, "elsewhere"}


def test_back_off_and_equation_1():
    fired = {(1, 0): "is _", (1, 1): "is _ speaking", (2, 0): "this is _", (2, 1): "this is _ speaking"}
    kept = backed_off(fired, {"is _": 0.1, "is _ speaking": 0.8, "this is _": 0.5})
    assert kept == {"is _ speaking": 0.8, "this is _": 0.5}
    assert combined(kept.values()) == pytest.approx(0.9)


def test_rules_below_the_count_floor_are_dropped():
    rule = "current: im [name]"
    assert Ngram().fit(EXAMPLES[:5]).weights["rules"][rule] == 1
    assert rule not in Ngram().fit(EXAMPLES[:4]).weights["rules"]


def test_the_weights_are_the_optimum_under_the_prior():
    examples = [Choices(np.array([0, 0]), [{"f": 1.0}, {}], np.array([at < 8, at >= 8])) for at in range(10)]
    weight = fit_weights(examples, variance=1.5, min_count=1, none=-np.inf)["f"]
    assert 8 - 10 / (1 + np.exp(-weight)) == pytest.approx(weight / 1.5, abs=1e-3)


def test_gradients_match_finite_differences():
    random = np.random.default_rng(0)
    question, right = np.array([0, 0, 1, 1]), np.array([True, False, False, False])
    options = Options(
        question,
        Table(("a", "b", "c"), random.normal(size=(4, 3))),
        np.array([[1, 2], [2, 0]]),
        np.array([[0], [1], [1], [0]]),
    )
    batch = learning._Batch(
        [learning.TrainingExample(options, right, np.zeros(4, bool), np.ones(2), 0)], np.zeros(3), np.ones(3)
    )
    shapes = learning._initial(5, 3, learning.Schedule(1, hidden=(4, 3), pattern_size=2), random)
    layers = {key: random.normal(size=layer.shape) / 2 for key, layer in shapes.items()}
    layers["patterns"][0] = 0

    def loss(layers):
        scores = forward(layers, inputs_of(options, layers["patterns"][options.bags].sum(axis=1)))[0]
        chosen, none = normalised(scores, question, 2)
        return -(np.log(chosen[0]) + np.log(none[1])) / 2

    for key, gradient in batch.gradients(layers, 0.0, random).items():
        step = np.zeros_like(layers[key])
        rows = batch.patterns if key == "patterns" else slice(None)
        step[rows] = 1e-6 * random.normal(size=gradient.shape)
        change = loss({**layers, key: layers[key] + step}) - loss(layers)
        assert change == pytest.approx((gradient * step[rows]).sum(), rel=1e-2, abs=1e-11)


def test_variants_change_what_they_say_they_do():
    long = NamedConversation(conversation("A: I'm Ada.\nB: Well, hi!\n" * 200), {"A": "Ada", "B": "Ben"})
    assert [each.text for each in lower_cased(long).conversation.segments[:2]] == ["i'm ada", "well hi"]
    pairs = zip(
        long.conversation.segments, with_wrong_turns(long, Random(0)).conversation.segments, strict=True
    )
    assert 25 < sum(old.speaker != new.speaker for old, new in pairs) < 55
    split = with_split_speaker(long, Random(0))
    assert {each.speaker for each in split.conversation.segments} == set(split.names)
    assert (len(split.names), len(set(split.names.values()))) == (3, 2)


def test_a_recogniser_s_damage_keeps_the_labels_and_changes_only_what_it_says():
    clean = NamedConversation(
        conversation("A: Well, Rosalind. Go on.\nB: Yes. Thanks, Benedict.\n" * 50),
        {"A": "Benedict", "B": "Rosalind"},
    )

    def words(example):
        return " ".join(each.text for each in example.conversation.segments).split()

    late = with_late_changes(clean, Random(0))
    assert words(late) == words(clean)
    assert "Well, Rosalind. Go on. Yes." in {each.text for each in late.conversation.segments}
    bare = words(with_lost_punctuation(clean, Random(0)))
    assert bare != words(clean)
    assert [word.strip(",.") for word in bare] == [word.strip(",.") for word in words(clean)]
    changed = {
        word for seed in range(5) for word in {*words(clean)} - {*words(misheard(clean, Random(seed)))}
    }
    assert changed == {"Rosalind.", "Benedict."}


def test_training_casts_may_lack_speakers_and_list_strangers():
    casts = {with_cast(UNSEEN, ["Tom Hardy"], Random(seed)).conversation.cast for seed in range(60)}
    everyone = {*UNSEEN.names.values()}
    kinds = {(everyone <= {*cast}, "Tom Hardy" in cast) for cast in casts}
    assert kinds == {(True, False), (True, True), (False, True), (False, False)}


def test_weak_rivals_do_not_lower_a_rules_probability():
    rules = {"current: im [name]": 0.9, "current: like [name]": 0.4}
    resolver = Ngram(weights={"words": Ngram.shipped().weights["words"], "rules": rules})
    answers = resolver.resolve(conversation("A: I'm Ada Lovelace. We like Tom Hardy."))
    assert [(each.name, round(each.confidence, 2)) for each in answers["A"]] == [
        ("Ada Lovelace", 0.9),
        ("Tom Hardy", 0.4),
    ]
