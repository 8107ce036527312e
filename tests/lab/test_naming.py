import attrs
import pytest

from lab_corpus import lab_registry, write_interviews
from spkplug import Candidate, Conversation, Model, NamedConversation, NameResolver, Segment
from spkplug_lab import train_resolver
from spkplug_lab.name_metrics import FULL, PART, WRONG, Guesses, judge
from tone_voices import record, write_transcript


@pytest.fixture(scope="module")
def interviews(tmp_path_factory):
    return write_interviews(tmp_path_factory.mktemp("interviews"))


@pytest.mark.parametrize(
    ("guess", "truth", "verdict"),
    [
        ("Dr. Zoe ONeill", "Zoë K. O'Neill", FULL),
        ("Dave Jones", "David Jones Jr.", FULL),
        ("Ross Geller", "Ross", FULL),
        ("李 明", "李 明", FULL),
        ("Иван", "Иван Петров", PART),
        ("Lovelace", "Ada Lovelace", PART),
        ("Ben Lovelace", "Ada Lovelace", WRONG),
        ("王 明", "李 明", WRONG),
        ("?", "Ada", WRONG),
    ],
)
def test_judge(guess, truth, verdict):
    assert judge(guess, truth) == verdict


def guesses(*speakers):
    """From each speaker's words, true name, guess and confidence."""
    segments = tuple(Segment(0, 1, str(n), "word " * each[0]) for n, each in enumerate(speakers))
    names = {str(n): each[1] for n, each in enumerate(speakers) if each[1]}
    answer = {str(n): [Candidate(*each[2:])] for n, each in enumerate(speakers)}
    return Guesses.of([NamedConversation(Conversation(segments=segments), names)], [answer])


def test_recall_stops_where_precision_falls():
    found = guesses(
        (50, "A B1", "A B1", 0.99),
        (20, "Cy Dee", "Cy", 0.95),
        (10, "Eve", "Fay", 0.92),
        (20, "Gus", "Gus", 0.5),
    )
    assert found.figures() == {
        "recall_at_95": 50,
        "any_name_recall_at_95": 70,
        "precision_at_0.9": 87.5,
        "recall_at_0.9": 70,
    }


def test_a_threshold_cannot_split_a_tie():
    assert guesses((50, "Ada", "Ada", 0.9), (50, "Ben", "Cy", 0.9)).recall_at_95() == 0


def test_an_unknown_speaker_counts_only_when_given_anothers_name():
    assert guesses((50, "Ada", "Ada", 0.9), (50, None, "Cy", 0.99)).recall_at_95() == 100
    assert guesses((50, "Ada", "Ada", 0.9), (50, None, "Ada", 0.99)).recall_at_95() == 0


class Spy(NameResolver):
    name = "spy"

    def fit(self, examples, seed=0):
        return attrs.evolve(self, weights={"examples": examples})

    def resolve(self, conversation):
        return {}

    def ablation(self):
        return {"spy, plain": self, "spy, again": self}


def test_a_resolver_never_sees_the_true_names_but_hears_the_audio(tmp_path, corpus):
    record(tmp_path / "show" / "ep.wav", 3, 20)
    write_transcript(tmp_path / "show" / "ep.json", [("Ada Lovelace", "Hello."), ("SPEAKER_07", "Hi.")])
    model = train_resolver(
        tmp_path, resolver=Spy(), voices=corpus[1], extractor="tones", registry=lab_registry()
    )
    (example,) = model.component.weights["examples"]
    assert example.names == {"SPEAKER_00": "Ada Lovelace"}
    assert "Lovelace" not in repr(example.conversation)
    assert example.conversation.recording == "show/ep"
    scores = example.conversation.voice_scores
    assert scores["SPEAKER_00"]["Ada"] > 0 > scores["SPEAKER_01"]["Ada"]


def test_train_then_run(command, interviews, tmp_path):
    command("train", interviews, "--resolver", "maxent", "-o", tmp_path / "model")
    assert Model.load(tmp_path / "model").component.name == "maxent"
    lines = [
        ("SPEAKER_00", "Good evening. I'm Anna Berg. Joining me now is Tom Reed."),
        ("SPEAKER_01", "Hello."),
    ]
    transcript = write_transcript(tmp_path / "new.json", lines)
    found, _ = command(
        "run", transcript, "--model", tmp_path / "model", "--format", "json", "--min-confidence", 0
    )
    assert [each["name"] for each in found["speakers"]] == ["Anna Berg", "Tom Reed"]


def test_compare_prints_the_ablation_and_draws_its_curves(command, interviews, tmp_path):
    arguments = ("--resolver", "spy", "--resolver", "ngram", "--folds", 2, "--json", "--report", tmp_path)
    found, _ = command("compare", interviews, *arguments, "--set", "resolver.min_count=2", plugins=[Spy])
    rows = found["systems"]
    assert [(row["name"], row["recall_at_95"]) for row in rows] == [
        ("spy, plain", 0),
        ("spy, again", 0),
        ("ngram", 100),
    ]
    assert (rows[2]["against"], rows[2]["interval"], len(rows[2]["recordings"])) == (
        "spy, again",
        [100, 100],
        12,
    )
    assert (tmp_path / "precision-recall.png").read_bytes().startswith(b"\x89PNG")


def test_a_corpus_without_names_is_explained(command, tmp_path):
    write_transcript(tmp_path / "a.json", [("SPEAKER_00", "Hello.")])
    assert "real names" in command("train", tmp_path, "-o", tmp_path / "model", status=1)[1]
