"""Fit the `neural` extractor's scorers, and train its SEARN models.

    python examples/recipes/train_neural.py MATERIAL OUT [--real CORPUS ...] [--episodes N] [--seed N]

MATERIAL is as for simulate.py, with voices.csv. A CORPUS has episodes/, with an RTTM file beside each
recording, and may have voices/<speaker>/. OUT gets scorers.npz, which ships in plugins/spkplug_neural/data/,
and neural.zip and neural-left-to-right.zip, which ship in plugins/spkplug_searn/models/.
OUT/episodes/ keeps the simulated episodes' analyses for a rerun; delete it after changing the simulation.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

import spkplug
import train_neural_speakers as speakers
import train_neural_speech as speech
from analysed_episodes import Analysed, recorded, simulated, variations, with_noises
from simulate import Simulator
from spkplug import Floats
from spkplug_lab.references import example_from
from spkplug_neural import NeuralExtractor
from spkplug_neural.scorers import Scorers
from spkplug_searn import EasyFirst, LeftToRight
from train_neural_fitting import Rows, chooser, classifier

EPISODES = 60
CASTS_FOR_SCORERS, CASTS_FOR_LABELERS = 8, 3
# With this many episodes, the default eleven rounds gain nothing.
SCHEDULE = {"iterations": 4, "beta_step": 0.34}
# Giving a stranger a name costs this many times what any other error does: more for one who says little and
# so hides among a regular's turns, than for one whose whole voice must still pass the name's threshold.
NAMING_A_STRANGER, NAMING_A_PASSER_BY, PASSING_SECONDS = 2.0, 16.0, 15.0
# Dropping speech costs this many times as much too, since it is then missing from a transcript.
MISSING_SPEECH = 5.0


def fit_scorers(
    episodes: list[Analysed], noise: Floats, extractor: NeuralExtractor, material: Path, seed: int
) -> list[Analysed]:
    """Fill `extractor.fitted`, each scorer helped by the earlier ones. Gives the enrolled episodes."""
    scorers, rng = extractor.fitted, np.random.default_rng(seed)
    fitted = scorers.layers

    def parts(make: Callable[[Analysed, Scorers], Iterable[Rows]], varied: Iterable[Analysed]) -> list[Rows]:
        return [part for each in varied for part in make(each, scorers)]

    fitted["voiced"] = classifier(speech.voiced_rows(episodes, noise, scorers), balanced=True, penalty=1.0)
    # The segmenter finds far more false overlap in simulated conversation than in real, so those episodes
    # would teach distrust of it.
    shows = [each for each in episodes if not each.live]
    fitted["speech"] = classifier(
        speech.speech_rows(with_noises(each, noise, rng), scorers) for each in shows
    )
    # Enrolment clusters each clip, and the variations need the enrolled voices, so these are fitted twice.
    fitted["merge"] = classifier(parts(speakers.merge_rows, episodes))
    fitted["assign"] = chooser(speakers.assign_rows(each, scorers) for each in episodes)
    episodes = [each.enrolled(extractor) for each in episodes]
    varied = [with_noises(each, noise, rng) for each in variations(episodes, 3, rng)]
    fitted["merge"] = classifier(parts(speakers.merge_rows, varied))
    fitted["assign"] = chooser(speakers.assign_rows(each, scorers) for each in varied)
    fitted["confidence"] = classifier(speakers.confidence_rows(each, scorers) for each in varied)
    fitted["female"] = classifier(speech.female_rows(episodes, material), balanced=True)

    def casts(lookalikes: float) -> Iterable[Analysed]:
        return (each for each in variations(episodes, CASTS_FOR_SCORERS, rng, lookalikes) if each.voices)

    # A likelihood ratio is against anyone at all, not against those who sound most alike.
    fitted["match"] = classifier(parts(speakers.match_rows, casts(0)), balanced=True)
    fitted["cluster"] = classifier(parts(speakers.cluster_rows, casts(0.5)), (16,), penalty=0.03, seed=seed)
    return episodes


def cautious_example(episode: Analysed, extractor: NeuralExtractor) -> spkplug.Example:
    """Overlapped speech is hard to place, so caution about names there would only invent strangers."""
    example = example_from(extractor.observe(episode.analysis, episode.voices), episode.reference)
    costs, other = example.costs.copy(), example.observations.other
    costs[:, -1] += (MISSING_SPEECH - 1) * (costs[:, -1] - costs.min(axis=1))
    strangers = (example.truth == other) & (episode.analysis.arrays["clips"][:, 1] > 0.5)
    regrets = costs[strangers, :other] - costs[strangers, other, None]
    if not strangers.any():
        return spkplug.Example(example.observations, costs)
    talk = np.array([np.diff(episode.spans_of(each.id)).sum() for each in episode.reference.speakers])
    passing = np.exp(-talk / PASSING_SECONDS)[episode.shares(example.observations.spans[strangers]).argmax(1)]
    times = NAMING_A_STRANGER + (NAMING_A_PASSER_BY - NAMING_A_STRANGER) * passing
    costs[strangers, :other] += (times[:, None] - 1) * regrets
    return spkplug.Example(example.observations, costs)


def train_labelers(
    episodes: list[Analysed], noise: Floats, extractor: NeuralExtractor, out: Path, seed: int
) -> None:
    rng, registry = np.random.default_rng(seed), spkplug.default_registry()
    varied = variations(episodes, CASTS_FOR_LABELERS, rng, lookalikes=0.2)
    examples = [cautious_example(with_noises(each, noise, rng), extractor) for each in varied]
    for cls, file in [(EasyFirst, "neural.zip"), (LeftToRight, "neural-left-to-right.zip")]:
        templates = tuple(registry.create(spkplug.HistoryTemplate, name) for name in cls.default_templates)
        weights = cls(templates=templates, **SCHEDULE).fit(examples, seed).weights
        as_used = NeuralExtractor(embedding_model=extractor.embedding_model)
        spkplug.Model(cls(templates=templates, weights=weights), as_used).save(out / file)


def save_scorers(scorers: Scorers, path: Path) -> None:
    np.savez(
        path, **{f"{name}.{n}": layer for name, own in scorers.layers.items() for n, layer in enumerate(own)}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("material", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--real", type=Path, nargs="+", default=[], metavar="CORPUS")
    parser.add_argument("--episodes", type=int, default=EPISODES, help="how many to simulate")
    parser.add_argument("--embedding-model", default="", help="as the extractor's option")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    out, seed, rng = arguments.out, arguments.seed, np.random.default_rng(arguments.seed)
    out.mkdir(parents=True, exist_ok=True)
    save_scorers(Scorers(), out / "scorers.npz")  # So that nothing is read from the shipped ones.
    # The margin allows for what simulation lacks, and a labeler that trained with it would learn it away.
    options = {"embedding_model": arguments.embedding_model, "name_margin": 0}
    extractor, simulator = (
        NeuralExtractor(scorers=str(out / "scorers.npz"), **options),
        Simulator(arguments.material),
    )
    episodes = [each for corpus in arguments.real for each in recorded(corpus, extractor)]
    episodes += [
        simulated(simulator, n, seed, extractor, out / "episodes") for n in range(arguments.episodes)
    ]
    episodes = [each for each in episodes if len(each.analysis.arrays["subsegments"])]
    extractor.fitted.layers["channel"] = [speech.channel_directions(simulator, extractor, rng)]
    noise = np.array([speech.embedded(clip, extractor) for clip in speech.noises(simulator, rng)])
    episodes = fit_scorers(episodes, noise, extractor, arguments.material, seed)
    save_scorers(extractor.fitted, out / "scorers.npz")
    train_labelers(episodes, noise, extractor, out, seed)


if __name__ == "__main__":
    main()
