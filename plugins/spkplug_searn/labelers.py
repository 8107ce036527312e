"""SEARN, as in Algorithm 1 of the SEARN paper."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

import attrs
import numpy as np
from attrs import validators

from spkplug import Example, Floats, Labeler, Labeling, ModelError, Observations, name_key, option
from spkplug.arrays import sigmoid, softmax
from spkplug_searn.learning import learned_weights
from spkplug_searn.policy import EVIDENCE, Policy
from spkplug_searn.search import Oracle, Search
from spkplug_searn.wabbit import logistic_weights

MODELS = Path(__file__).parent / "models"
UNCALIBRATED = np.array([1.0, 0, 0, 0])
# Past this the policy's odds no longer tell the errors apart: those left are the segmenter's.
LARGEST_LOG_ODDS = 6.0


@attrs.frozen(kw_only=True, slots=False)
class Searn(Labeler):
    """What both orders share."""

    easy_first: ClassVar[bool]
    needs_training = True
    default_templates = ("voice-similarity", "group-votes", "voice-links", "turn-taking")

    iterations: int = option(11, "Rounds of collecting decisions and learning.", validator=validators.ge(1))
    beta_step: float = option(
        0.1,
        "How much the learned policy's share of the decisions rises each round.",
        validator=[validators.ge(0), validators.le(1)],
    )
    penalty: float = option(20.0, "How firmly new weights are held near zero.", validator=validators.gt(0))
    anchor: float = option(
        300.0, "How firmly a model that is trained further keeps its weights.", validator=validators.gt(0)
    )

    def label(self, observations: Observations) -> Labeling:
        return self._labeling(self._search(observations).run(self.easy_first))

    def label_with_oracle(self, example: Example) -> Labeling:
        oracle = Oracle(example.truth, np.ones(len(example.truth), bool))
        return self._labeling(self._search(example.observations).run(self.easy_first, oracle))

    def fit(self, examples: Sequence[Example], seed: int = 0) -> Self:
        examples = [example for example in examples if example.known.any()]
        if not examples:
            raise ModelError(f"The labeler {self.name} has no labelled segment to learn from.")
        rng = np.random.default_rng(seed)
        start = self._starting_policy(examples[0].observations)
        trained = attrs.evolve(self, weights=start.weights)
        cast = {"names": list(examples[0].observations.names)} if self._serves_one_cast else {}
        penalty = self.anchor if start.weights else self.penalty
        for iteration in range(self.iterations):
            beta = min(iteration * self.beta_step, 1)
            searches = [trained._rolled_in(example, beta, cast, rng) for example in examples]
            weights = learned_weights(start, searches, examples, penalty, rng)
            if iteration:  # SEARN's interpolation of policies. Without it, small corpora make them swing.
                weights = {block: (new + trained.weights[block]) / 2 for block, new in weights.items()}
            trained = attrs.evolve(self, weights=weights | cast)
        searches = [trained._search(example.observations).run(self.easy_first) for example in examples]
        calibration = _calibration(searches, examples, self.weights.get("calibration", UNCALIBRATED))
        return attrs.evolve(self, weights={**trained.weights, "calibration": calibration})

    def _starting_policy(self, observations: Observations) -> Policy:
        """The weights that still fit. A template that is new, or has changed its features, starts at zero."""
        features = Search(Policy(self.templates, {}), observations, collect=True).run(False).features
        stored = {block: self.weights[block] for block in features if block in self.weights}
        same_cast = self.weights.get("names") == list(observations.names)
        fitting = {
            block: weights
            for block, weights in stored.items()
            if weights.shape[-1] == features[block].shape[-1] and (weights.ndim == 1 or same_cast)
        }
        return Policy(self.templates, fitting)

    @property
    def _serves_one_cast(self) -> bool:
        return any(template.per_label for template in self.templates)

    def _rolled_in(
        self, example: Example, beta: float, cast: dict[str, list[str]], rng: "np.random.Generator"
    ) -> Search:
        """Lines 4 to 13: the oracle makes each decision with probability 1 - beta."""
        count = len(example.observations)
        _check_cast(cast.get("names"), example.observations)
        oracle = Oracle(example.truth, rng.random(count) >= beta, rng.permutation(count))
        search = Search(Policy(self.templates, self.weights), example.observations, collect=True)
        return search.run(self.easy_first, oracle)

    def _search(self, observations: Observations) -> Search:
        if EVIDENCE not in self.weights:
            raise ModelError(
                f"The labeler {self.name} has no model here. Make one with `spkplug train CORPUS "
                f"--voices DIR --labeler {self.name} -o MODEL`, then pass `--model MODEL`."
            )
        _check_cast(self.weights.get("names"), observations)
        return Search(Policy(self.templates, self.weights), observations)

    def _labeling(self, search: Search) -> Labeling:
        calibration = self.weights.get("calibration", UNCALIBRATED)
        return Labeling(search.scores.argmax(axis=1), sigmoid(_log_odds(search) @ calibration))

    @classmethod
    def shipped_model(cls, extractor: str) -> Path | None:
        path = MODELS / f"{extractor}{'' if cls.easy_first else '-left-to-right'}.zip"
        return path if path.is_file() else None


class EasyFirst(Searn):
    """SEARN that labels the surest segment next, so that easy segments help with the hard ones."""

    name = "searn-easy-first"
    role = "default"
    easy_first = True


class LeftToRight(Searn):
    """SEARN that labels the segments in order of time."""

    name = "searn-left-to-right"
    easy_first = False


def _check_cast(names: Sequence[str] | None, observations: Observations) -> None:
    if names is not None and list(map(name_key, names)) != list(map(name_key, observations.names)):
        raise ModelError(
            f"With templates that name characters, a model serves one cast: {', '.join(names) or 'nobody'}. "
            f"This recording's is {', '.join(observations.names) or 'nobody'}. Train again with these voices."
        )


def _log_odds(search: Search) -> Floats:
    """[segments, 4]: the best label's log-odds, levelling off, and a constant; both again for strangers."""
    best = softmax(search.scores).max(axis=1).clip(1e-9, 1 - 1e-9)
    levelled = LARGEST_LOG_ODDS * np.tanh(np.log(best / (1 - best)) / LARGEST_LOG_ODDS)
    plain, seen = np.column_stack([levelled, np.ones(len(best))]), search.observations
    stranger = (search.scores.argmax(axis=1) == seen.other) & bool(seen.names)
    return np.hstack([plain, plain * stranger[:, None]])


def _calibration(searches: Sequence[Search], examples: Sequence[Example], start: Floats) -> Floats:
    """Platt scaling, so that a confidence is the share of such speech that has the right speaker."""
    rights, wrongs = [], []
    for search, example in zip(searches, examples, strict=True):
        labels, costs, silent = search.scores.argmax(axis=1), example.costs, example.observations.non_speech
        # Seconds of speech in the segment, and of those the ones that its label gets right.
        spoken = np.minimum(costs[:, silent], example.observations.durations + 1e-6) * (labels != silent)
        right = (example.observations.durations - costs[np.arange(len(labels)), labels]).clip(0, spoken)
        rights.append(right)
        wrongs.append(spoken - right)
    odds = np.vstack([_log_odds(search) for search in searches])
    features, importances = np.vstack([odds, -odds]), np.concatenate(rights + wrongs)
    kept = importances > 0
    return start + logistic_weights(features[kept], importances[kept], features[kept] @ start, penalty=20.0)
