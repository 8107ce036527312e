import attrs
import numpy as np
import pytest

from lab_corpus import ToneExtractor, lab_registry, write_corpus
from spkplug import HistoryTemplate, Labeler, Labeling, Media, Model, Result, Segment, Speaker, read
from spkplug.testing import make_example
from spkplug_lab import evaluate, train
from spkplug_lab.corpus import analyses_of, sources_in
from spkplug_lab.fine_tuning import fine_tune
from spkplug_lab.loose_labels import training_example
from spkplug_media.store import content_hash
from spkplug_media.workers import Workers
from spkplug_searn import LeftToRight
from tone_voices import record


def test_a_trained_model_names_what_the_extractor_cannot(command, corpus, tmp_path):
    episodes, voices = corpus
    model, out = tmp_path / "show.model", tmp_path / "ep0.rttm"
    learn = ("--extractor", "tones", "--labeler", "searn-left-to-right", "--template", "last-labels")
    command("train", episodes, "--voices", voices, *learn, "-o", model)
    loaded = Model.load(model, lab_registry())
    usual = type(loaded.component).default_templates
    assert (loaded.extractor.name, [t.name for t in loaded.component.templates]) == (
        "tones",
        [*usual, "last-labels"],
    )
    command("run", episodes / "ep0.wav", "--voices", voices, "--model", model, "-o", out)
    assert evaluate(episodes / "ep0.rttm", out, voices=voices).total.rates()["miss"] < 1


def test_one_seed_gives_one_file_and_only_its_own_is_replaced(command, corpus, tmp_path):
    arguments = ("train", corpus[0], "--voices", corpus[1], "--extractor", "tones", "--labeler", "svm", "-o")
    command(*arguments, model := tmp_path / "model")
    first = model.read_bytes()
    command(*arguments, model)
    assert model.read_bytes() == first
    (thesis := tmp_path / "thesis").write_text("mine")
    assert "not from spkplug" in command(*arguments, thesis, status=1)[1]
    assert thesis.read_text() == "mine"
    command(*arguments, thesis, "--force")
    assert thesis.read_bytes() == first


class Shifter(Labeler):
    """Learns by how many places the labels are shifted from the extractor's decision."""

    name = "shifter"

    def fit(self, examples, seed=0):
        def cost(shift):
            shifted = attrs.evolve(self, weights={"shift": shift})
            return sum(
                e.costs[np.arange(len(e.costs)), shifted.label(e.observations).labels].sum() for e in examples
            )

        return attrs.evolve(self, weights={"shift": min(range(5), key=cost)})

    def label(self, observations):
        return Labeling((observations.decision + self.weights["shift"]) % 5, np.ones(len(observations)))


class Overfitter(Shifter):
    def fit(self, examples, seed=0):
        seen = {str(e.observations.spans[0]): np.where(e.known, e.truth, 0) for e in examples}
        return attrs.evolve(self, weights=seen)

    def label(self, observations):
        unseen = np.zeros(len(observations), int)
        return Labeling(self.weights.get(str(observations.spans[0]), unseen), np.ones(len(observations)))


@pytest.mark.parametrize("episodes", [1, 2, 4])
def test_fine_tuning_is_kept_only_if_it_wins_on_held_out_data(episodes, caplog):
    examples = [make_example(300, seed=seed) for seed in range(episodes)]
    assert fine_tune(Shifter(), Shifter(weights={"shift": 2}), examples).weights == {"shift": 0}
    shipped = Shifter(weights={"shift": 0})
    assert fine_tune(Overfitter(), shipped, examples).weights is shipped.weights
    assert "its weights are kept" in caplog.text


class Echo(Labeler):
    """Right, but for the faults in its weights. Training swaps them for `learns`."""

    name, learns = "echo", None
    example = make_example(600, noise=0.01)

    def fit(self, examples, seed=0):
        return attrs.evolve(self, weights=self.learns)

    def label(self, observations):
        labels = np.where(self.weights["dropped"], observations.non_speech, observations.decision)
        return Labeling(np.where(self.weights["named"], 0, labels), np.ones(len(labels)))


EVERY, STRANGER = np.arange(600), Echo.example.truth == Echo.example.observations.other


@pytest.mark.parametrize(
    ("dropped", "named", "taken"),
    [
        (EVERY < 0, EVERY < 0, True),
        (EVERY < 0, STRANGER & (EVERY % 10 == 1), False),
        ((EVERY % 4 == 0) & (EVERY % 40 != 0), EVERY < 0, False),
        ((EVERY < 150) & (EVERY % 2 == 0), EVERY < 0, False),
        (EVERY % 2 == 1, EVERY < 0, False),
    ],
    ids=["better", "names strangers", "hardly better", "worse in one part", "drifts where unlabelled"],
)
def test_what_counts_as_a_clear_gain(dropped, named, taken, monkeypatch):
    monkeypatch.setattr(Echo, "learns", {"dropped": dropped, "named": named})
    shipped = Echo(weights={"dropped": EVERY % 4 == 0, "named": EVERY < 0})
    half = attrs.evolve(Echo.example, costs=Echo.example.costs * (EVERY % 2 == 0)[:, None])
    assert (fine_tune(Echo(), shipped, [half]).weights is Echo.learns) == taken


@pytest.mark.parametrize("segments", [1, 20])
def test_a_few_segments_are_too_little_evidence(segments):
    assert fine_tune(Shifter(), Shifter(weights={"shift": 2}), [make_example(segments)]).weights == {
        "shift": 2
    }


def test_train_starts_from_the_shipped_model_unless_told_not_to(corpus, tmp_path):
    class Shipped(Shifter):
        @classmethod
        def shipped_model(cls, extractor):
            return tmp_path / "shipped"

    Model(Shipped(weights={"shift": 2})).save(tmp_path / "shipped")
    options = {
        "voices": corpus[1],
        "extractor": "tones",
        "labeler": "shifter",
        "registry": lab_registry(Shipped),
    }
    assert train(corpus[0], **options).component.weights == {"shift": 2}
    assert train(corpus[0], from_scratch=True, **options).component.weights == {"shift": 0}


class Hint(HistoryTemplate):
    """Gives away the truth of `example`, times `sign`."""

    name, reach, sign = "hint", 0, 1
    example = make_example(60, noise=3)

    def features(self, observations, history, positions):
        return self.sign * np.eye(observations.candidates)[self.example.truth[positions], :, None]


@pytest.mark.parametrize(("sign", "verdict"), [(1, "helped"), (0, "made no clear difference")])
def test_a_template_that_was_asked_for_is_trained_on_a_small_corpus(sign, verdict, caplog, monkeypatch):
    monkeypatch.setattr(Hint, "sign", sign)
    shipped = LeftToRight(iterations=2, anchor=1).fit([make_example(200, noise=3, seed=1)])
    trained = fine_tune(attrs.evolve(shipped, templates=(Hint(),)), shipped, [Hint.example])
    assert np.sign(trained.weights["template.hint"]).tolist() == [sign]
    assert f"Training with hint {verdict}:" in caplog.text


def write_result(path, reference, media, **fields):
    result = attrs.evolve(read(reference), media=Media(str(media), content_hash(media)), **fields)
    path.parent.mkdir(exist_ok=True)
    path.write_text(lab_registry().of_kind("format")["json"]().write(result, path), "utf-8")


def test_results_are_a_corpus_wherever_their_media_is(command, tmp_path):
    episodes, voices = write_corpus(tmp_path)
    for media in episodes.glob("*.wav"):
        write_result(tmp_path / "out" / f"{media.stem}.json", media.with_suffix(".rttm"), media)
    options = ("--voices", voices, "--extractor", "tones", "--set", "labeler.iterations=1", "-o")
    command("train", tmp_path / "out", *options, tmp_path / "from results")
    command("train", episodes, *options, tmp_path / "from labels")
    assert (tmp_path / "from results").read_bytes() == (tmp_path / "from labels").read_bytes()
    (episodes / "ep0.wav").write_bytes((episodes / "ep1.wav").read_bytes())
    assert "The audio of ep0 is left out." in command("train", tmp_path / "out", *options, tmp_path / "m")[1]


def test_a_multitrack_result_is_learned_from_all_its_microphones(command, tmp_path):
    tracks = [record(tmp_path / "Ada.wav", 3, seconds=2), record(tmp_path / "Ben.wav", 7, 7, seconds=2)]
    command(
        "run",
        *tracks,
        "--multitrack",
        "--extractor",
        "tones",
        "--labeler",
        "baseline",
        "-o",
        tmp_path / "out" / "talk.json",
    )
    (analysis,) = analyses_of(
        sources_in(tmp_path / "out", None, None, lab_registry()), ToneExtractor(), Workers(1)
    )
    assert analysis.duration > 4


@pytest.mark.parametrize(("extra", "first"), [({}, "Zed"), ({"edits": {"steps": []}}, "Ben")])
def test_an_edited_result_wins_over_the_transcript_beside_it(tmp_path, extra, first):
    episodes, _ = write_corpus(tmp_path, episodes=1)
    write_result(episodes / "ep0.json", episodes / "ep0.rttm", episodes / "ep0.wav", extra=extra)
    (episodes / "ep0.rttm").unlink()
    (episodes / "ep0.vtt").write_text("WEBVTT\n\n00:00.000 --> 00:01.000\n<v Zed>Hello.\n")
    (source,) = sources_in(episodes, None, None, lab_registry())
    assert source.reference.speakers[0].label == first


EPISODE = make_example(400, noise=0.3)
SPANS, TRUTH, SILENT = EPISODE.observations.spans, EPISODE.truth, EPISODE.observations.non_speech


def learned_from(kept, labels=TRUTH, uem=None):
    names = (*EPISODE.observations.names, "guest")
    turns = (Segment(*SPANS[n], names[labels[n]]) for n in np.flatnonzero(kept & (labels != SILENT)))
    return training_example(EPISODE.observations, Result("", tuple(turns), tuple(map(Speaker, names))), uem)


def test_a_complete_reference_teaches_speech_and_silence():
    example = learned_from(np.ones(400, bool))
    assert example.known.mean() > 0.98
    assert example.truth.tolist() == TRUTH.tolist()


@pytest.mark.parametrize(
    "kept",
    [np.arange(400) < 100, np.arange(400) % 100 < 50, np.arange(400) % 3 > 0, TRUTH != 1],
    ids=["the start", "some scenes", "some turns", "some people"],
)
def test_a_partial_reference_never_teaches_that_speech_is_silence(kept):
    example = learned_from(kept)
    assert example.truth.tolist() == TRUTH.tolist()
    assert example.known[kept & (TRUTH != SILENT)].all()


def test_one_forgotten_turn_of_an_enrolled_voice_is_not_taught_as_silence():
    forgotten = np.flatnonzero((TRUTH == 0) & (EPISODE.observations.durations > 2))[5]
    assert not learned_from(np.arange(400) != forgotten).known[forgotten]


def test_a_coarse_reference_never_teaches_that_noise_is_speech():
    turns = tuple(Segment(SPANS[n, 0], SPANS[n + 19, 1], "Ada") for n in range(0, 400, 20))
    with_pauses = attrs.evolve(EPISODE.observations, spans=SPANS - [0, 0.2])
    example = training_example(with_pauses, Result("", turns, (Speaker("Ada"),)))
    assert not example.known[TRUTH == SILENT].any()
    assert example.known[TRUTH != SILENT].mean() > 0.95


def test_nothing_is_learned_outside_the_uem():
    example = learned_from(np.ones(400, bool), uem=np.array([[0, SPANS[99, 1]]]))
    assert example.known.tolist() == [True] * 100 + [False] * 300
