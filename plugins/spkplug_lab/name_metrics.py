"""The naming paper's measure: recall at 95% precision, with speakers weighed by how much they say."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from spkplug import Candidate, Floats, Ints, NamedConversation, name_key

FULL, PART, WRONG = range(3)
PRECISION = 0.95
THRESHOLD = 0.9
_AFFIXES = frozenset({"dr", "mr", "mrs", "ms", "jr", "sr", "ii", "iii"})

Answer = Mapping[str, Sequence[Candidate]]


def judge(guess: str, truth: str) -> int:
    """`FULL`: the surname and how a given name begins. `PART`: one word that is the first or last name."""
    said, true = _words(guess), _words(truth)
    if len(true) == 1:
        return FULL if true[0] in (said[0], said[-1]) else WRONG
    if len(said) == 1:
        return PART if said[0] in (true[0], true[-1]) else WRONG
    return FULL if said[-1] == true[-1] and any(word[:3] == said[0][:3] for word in true[:-1]) else WRONG


def _words(name: str) -> list[str]:
    plain = "".join(
        each for each in unicodedata.normalize("NFKD", name_key(name)) if not unicodedata.combining(each)
    )
    words = re.findall(r"[^\s.,()\-]+", re.sub("['’]", "", plain))
    return [word for word in words if word not in _AFFIXES and not (len(word) == 1 and word.isascii())] or [
        plain
    ]


@attrs.frozen(eq=False)
class Guesses:
    """Each speaker's best name, surest first.

    recordings, confidences  [guesses]
    words                    [guesses, 3]  what the speaker says, under `FULL`, `PART` or `WRONG`
    named_words              [recordings]  what all speakers with a true name say
    """

    recordings: Ints
    confidences: Floats
    words: Floats
    named_words: Floats

    @classmethod
    def of(cls, examples: Sequence[NamedConversation], answers: Sequence[Answer]) -> "Guesses":
        """A speaker whose true name is unknown counts only when given another speaker's."""
        rows, named_words = [], []
        for number, (example, answer) in enumerate(zip(examples, answers, strict=True)):
            said = Counter[str]()
            for segment in example.conversation.segments:
                said[segment.speaker or ""] += len(segment.text.split())
            named_words.append(sum(said[id] for id in example.names))
            for id, best in ((id, found[0]) for id, found in answer.items() if found):
                if id in example.names:
                    rows.append((best.confidence, number, judge(best.name, example.names[id]), said[id]))
                elif any(judge(best.name, name) != WRONG for name in example.names.values()):
                    rows.append((best.confidence, number, WRONG, said[id]))
        confidences, recordings, verdicts, counts = np.array(sorted(rows, reverse=True)).reshape(-1, 4).T
        words = np.eye(3)[verdicts.astype(int)] * counts[:, None]
        return cls(recordings.astype(int), confidences, words, np.array(named_words, float))

    def curve(self, right: Sequence[int] = (FULL,), counts: Floats | None = None) -> tuple[Floats, Floats]:
        """Precision and recall at each threshold. A part that is not `right` is not wrong either.

        `counts` says how often to count each recording.
        """
        counts = np.ones(len(self.named_words)) if counts is None else counts
        totals = np.cumsum(self.words * counts[self.recordings, None], axis=0)
        totals = totals[np.diff(self.confidences, append=-1) != 0]  # A threshold cannot split a tie.
        good = totals[:, list(right)].sum(axis=1)
        totals, good = totals[good > 0], good[good > 0]
        return good / (good + totals[:, WRONG]), good / (counts @ self.named_words)

    def recall_at_95(self, right: Sequence[int] = (FULL,), counts: Floats | None = None) -> float:
        precision, recall = self.curve(right, counts)
        return 100 * float(recall[precision >= PRECISION].max(initial=0))

    def figures(self) -> dict[str, float]:
        """Percentages. The last two are for any name, at the threshold that `run` uses by default."""
        kept = self.words[self.confidences >= THRESHOLD].sum(axis=0)
        good = 100 * float(kept[FULL] + kept[PART])
        return {
            "recall_at_95": self.recall_at_95(),
            "any_name_recall_at_95": self.recall_at_95((FULL, PART)),
            "precision_at_0.9": good / max(kept.sum(), 1),
            "recall_at_0.9": good / max(self.named_words.sum(), 1),
        }
