"""Calibrate the `neural` extractor, and train its SEARN models.

    python examples/recipes/train_neural.py MATERIAL EPISODES [--seed N]

MATERIAL and EPISODES are simulate.py's input and output. The outcome replaces
plugins/spkplug_neural/data/scorers/ and plugins/spkplug_searn/models/neural*.zip.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

import simulate_acoustics as acoustics
import spkplug
from analysed_episodes import Analysed, analysed, variations, with_noises
from spkplug import SAMPLE_RATE, Floats
from spkplug.arrays import totals, unit
from spkplug.references import example_from
from spkplug.spans import covered, merge_spans
from spkplug_media.filterbank import log_mel
from spkplug_neural import NeuralExtractor, resegmentation, scoring
from spkplug_neural.clustering import cluster_embeddings
from spkplug_neural.downloads import SPEAKER
from spkplug_neural.evidence import STRICTNESS
from spkplug_neural.networks import load_speaker
from spkplug_neural.segmentation import FRAME_SECONDS, frame_times
from spkplug_neural.segments import Segments, segments_of
from spkplug_searn import EasyFirst, LeftToRight
from spkplug_searn.labelers import MODELS

CASTS_FOR_SCORERS, CASTS_FOR_LABELERS = 8, 3
FRAME_STRIDE = 3
# With this many episodes, the default eleven rounds gain nothing.
SCHEDULE = {"iterations": 4, "beta_step": 0.34}
NOISE_CLIPS = 1500
# Giving a stranger a name costs this many times what any other error does: more for one who says little and
# so hides among a regular's turns, than for one whose whole voice must still pass the name's threshold.
NAMING_A_STRANGER, NAMING_A_PASSER_BY, PASSING_SECONDS = 2.0, 16.0, 15.0
Rows = tuple[Floats, Floats, Floats]


def rows(features: Floats, truth: Floats, weights: Floats | float) -> Rows:
    """Features, the share of each row that is positive, and weights, flattened."""
    truth, weights = (np.broadcast_to(each, features.shape[:-1]).ravel() for each in (truth, weights))
    return features.reshape(-1, features.shape[-1]), truth.astype(float), weights


def learn(
    name: str, parts: list[Rows], hidden: tuple[int, ...] = (), balanced: bool = False, penalty: float = 0.05
) -> None:
    """Fit a scorer and save it. With `balanced` it gives a likelihood ratio, not odds."""
    features, truth, weights = map(np.concatenate, zip(*parts, strict=True))
    positive, negative = weights * truth.clip(0, 1), weights * (1 - truth.clip(0, 1))
    used = np.flatnonzero(both := np.r_[positive, negative])
    data = features[used % len(truth)], used < len(truth), both[used]
    if hidden:
        settings = {"batch_size": 512, "learning_rate_init": 2e-3, "tol": 2e-4, "n_iter_no_change": 4}
        model = MLPClassifier(hidden, alpha=penalty, random_state=0, **settings).fit(*data)
        layers = [np.vstack(layer) for layer in zip(model.coefs_, model.intercepts_, strict=True)]
    else:
        model = LogisticRegression(C=1 / penalty, solver="newton-cholesky").fit(*data)
        layers = [np.vstack([model.coef_.T, model.intercept_])]
    layers[-1][-1] -= balanced * np.log(positive.sum() / negative.sum())
    np.savez(scoring.SCORERS / f"{name}.npz", *(layer.astype(np.float32) for layer in layers))
    scoring.layers.cache_clear()


def noises(material: Path, rng: np.random.Generator) -> Iterator[Floats]:
    """What a segmenter takes for speech: laughter, applause, music, tones and noise."""
    laughs, music, others = (
        [spkplug.Audio(path).samples() for path in sorted((material / "sounds" / kind).iterdir())]
        for kind in ("laugh", "music", "noise")
    )
    crowds = [acoustics.audience(laughs, rng) for _ in range(60)] + [acoustics.roar(rng) for _ in range(20)]
    music += [acoustics.melody(rng) for _ in range(3)]
    others += [acoustics.applause(rng) for _ in range(10)] + [acoustics.tones(rng) for _ in range(20)]
    for _ in range(NOISE_CLIPS):
        sources = (crowds, music, others)[rng.choice(3, p=[0.5, 0.3, 0.2])]
        sound = acoustics.excerpt(
            sources[rng.integers(len(sources))], int(rng.uniform(0.3, 2) * SAMPLE_RATE), rng
        )
        sound = acoustics.at_level(acoustics.sped(sound, rng.uniform(0.8, 1.25)), -25)
        yield sound + acoustics.at_level(acoustics.hiss(len(sound), rng), -rng.uniform(35, 75))


def noise_vectors(material: Path, rng: np.random.Generator) -> Floats:
    network = load_speaker(SPEAKER.path(), int8=True)
    clips = map(log_mel, noises(material, rng))
    return unit(np.vstack([network((clip - clip.mean(axis=0))[None]) for clip in clips]))


def voiced_rows(episodes: list[Analysed], noise: Floats) -> list[Rows]:
    """Whether an embedding is of a voice at all."""
    parts = [rows(noise, 0, 1.0)]
    for episode in episodes:
        segments = segments_of(episode.analysis)
        voices = episode.shares(segments.spans).sum(axis=1)
        parts.append(rows(segments.vectors, voices > 0.5, ((voices < 0.1) | (voices > 0.9)) * 0.5))
    return parts


def speech_rows(episode: Analysed, segments: Segments) -> Rows:
    """A second voice is only right where the reference has two."""
    voices = episode.shares(segments.spans).sum(axis=1)
    return rows(
        scoring.speech_features(segments), voices - (1 - segments.alone), np.diff(segments.spans)[:, 0]
    )


def enrolled(episode: Analysed) -> tuple[Floats, Floats, Floats]:
    """The cast's vectors and seconds, and [speakers, cast]: whether they are the same person."""
    voices = episode.voices.values()
    same = np.equal.outer(list(episode.reference.labels()), list(episode.voices))
    return np.array([each.vector for each in voices]), np.array([each.seconds for each in voices]), same


def match_rows(episode: Analysed, segments: Segments) -> Iterator[Rows]:
    """Single segments and whole speakers, against each enrolled voice."""
    voices, seconds, same = enrolled(episode)
    shares = episode.shares(segments.spans)
    pure = (shares.max(axis=1) > 0.8) & (shares.sum(axis=1) < 1.2 * shares.max(axis=1))
    if pure.any():
        owner = shares.argmax(axis=1)[pure]
        yield rows(
            scoring.match_features(segments.vectors[pure] @ voices.T, segments.seconds[pure], seconds),
            same[owner],
            0.1,
        )
        owners, labels = np.unique(owner, return_inverse=True)
        cosines = unit(totals(segments.weighted[pure], labels)) @ voices.T
        yield rows(
            scoring.match_features(cosines, totals(segments.seconds[pure], labels), seconds),
            same[owners],
            1.0,
        )


def group_rows(episode: Analysed, segments: Segments) -> Iterator[Rows]:
    voices, seconds, same = enrolled(episode)
    shares = episode.shares(segments.spans)
    owned = (shares == shares.max(axis=1, keepdims=True)) * shares * segments.seconds[:, None]
    for strictness in (0, STRICTNESS):
        groups = cluster_embeddings(segments, strictness)
        spoken = totals(owned, groups.best)
        total = spoken.sum(axis=1, keepdims=True)
        features = scoring.group_features(groups, voices, seconds)[np.unique(groups.choices[:, 0])]
        yield rows(features, spoken @ same / total.clip(1e-6), np.sqrt(total))


def female_rows(episodes: list[Analysed], material: Path) -> list[Rows]:
    with (material / "voices.csv").open(encoding="utf-8", newline="") as table:
        female = {row["speaker"]: row["gender"] == "f" for row in csv.DictReader(table)}
    heard = defaultdict(list)
    for episode in episodes:
        for name, voice in episode.voices.items():
            heard[name].append(voice.vector)
    return [rows(np.array(vectors), female[name], 1 / len(vectors)) for name, vectors in heard.items()]


def boundary_rows(episode: Analysed, extractor: NeuralExtractor) -> Iterator[Rows]:
    """From segments that bear their true speakers, so that it learns edges and not who is who."""
    seen = extractor.observe(episode.analysis, episode.voices)
    truth = example_from(seen, episode.reference).truth
    spans = {who: merge_spans(seen.spans[truth == who]) for who in np.unique(truth[truth < seen.other])}
    for who, frames, features, _ in resegmentation.frame_features(episode.analysis, spans):
        times = frame_times(np.column_stack([frames, frames + 1])[::FRAME_STRIDE])
        speaks = covered(times, episode.spans_of(seen.names[who])) > FRAME_SECONDS / 2
        yield rows(features[::FRAME_STRIDE], speaks, 1.0)


def train_voice_scorers(episodes: list[Analysed], rng: np.random.Generator) -> None:
    def parts(make: Callable[[Analysed, Segments], Iterator[Rows]], **how: float) -> list[Rows]:
        varied = (each for each in variations(episodes, CASTS_FOR_SCORERS, rng, **how) if each.voices)
        return [part for each in varied for part in make(each, segments_of(each.analysis))]

    # A likelihood ratio is against anyone at all, not against those who sound most alike.
    learn("match", parts(match_rows, lookalikes=0), balanced=True)
    learn("group", parts(group_rows), hidden=(16,), penalty=0.03)


def train_scorers(
    episodes: list[Analysed], noise: Floats, extractor: NeuralExtractor, rng: np.random.Generator
) -> None:
    learn("voiced", voiced_rows(episodes, noise), balanced=True, penalty=1.0)
    # The segmenter hears far more false overlap in simulated conversation than in real, so those episodes
    # would teach distrust of it.
    shows = [each for each in episodes if not each.live]
    noisy = [with_noises(each, noise, rng) for each in shows]
    learn("speech", [speech_rows(each, segments_of(each.analysis)) for each in noisy])
    train_voice_scorers(episodes, rng)
    edges = [part for episode in shows for part in boundary_rows(episode, extractor)]
    learn("boundary", edges, hidden=(32, 16), penalty=1e-4)


def cautious_example(episode: Analysed, extractor: NeuralExtractor) -> spkplug.Example:
    """Not for a voice under another, which is hard to place: caution there would only invent strangers."""
    example = example_from(extractor.observe(episode.analysis, episode.voices), episode.reference)
    costs, other = example.costs.copy(), example.observations.other
    strangers = (example.truth == other) & (episode.analysis.arrays["heard"][:, 1] > 0.5)
    regrets = costs[strangers, :other] - costs[strangers, other, None]
    if not strangers.any():
        return example
    talk = np.array([np.diff(episode.spans_of(each.id)).sum() for each in episode.reference.speakers])
    passing = np.exp(-talk / PASSING_SECONDS)[episode.shares(example.observations.spans[strangers]).argmax(1)]
    times = NAMING_A_STRANGER + (NAMING_A_PASSER_BY - NAMING_A_STRANGER) * passing
    costs[strangers, :other] += (times[:, None] - 1) * regrets
    return spkplug.Example(example.observations, costs)


def train_labelers(varied: list[Analysed], extractor: NeuralExtractor, seed: int) -> None:
    examples = [cautious_example(each, extractor) for each in varied]
    registry = spkplug.default_registry()
    for cls, file in [(EasyFirst, "neural.zip"), (LeftToRight, "neural-left-to-right.zip")]:
        templates = tuple(registry.create(spkplug.HistoryTemplate, name) for name in cls.default_templates)
        weights = cls(templates=templates, **SCHEDULE).fit(examples, seed).weights
        spkplug.Model(cls(templates=templates, weights=weights), extractor).save(MODELS / file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("material", type=Path)
    parser.add_argument("episodes", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    extractor = NeuralExtractor()
    episodes = [
        each for each in analysed(arguments.episodes, extractor) if len(each.analysis.arrays["subsegments"])
    ]
    rng = np.random.default_rng(arguments.seed)
    noise = noise_vectors(arguments.material, rng)
    learn("female", female_rows(episodes, arguments.material), balanced=True)
    train_scorers(episodes, noise, extractor, rng)
    rng = np.random.default_rng(arguments.seed)
    varied = [
        with_noises(each, noise, rng)
        for each in variations(episodes, CASTS_FOR_LABELERS, rng, lookalikes=0.2)
    ]
    train_labelers(varied, extractor, arguments.seed)


if __name__ == "__main__":
    main()
