"""Does `spkplug train` on a few episodes ever do worse than the shipped model?

    python tests/benchmarks/fine_tuning.py CORPUS [--extractor NAME]

CORPUS has voices/ and episodes/. Each trial trains on some episodes, with their labels exact or spoilt,
and is scored on all the others against exact labels.
"""

import argparse
import logging
from itertools import pairwise
from pathlib import Path

import attrs
import numpy as np

from spkplug import Components, print_table
from spkplug_lab import Errors
from spkplug_lab.corpus import load_episodes, sources_in
from spkplug_lab.fine_tuning import fine_tune
from spkplug_lab.loose_labels import training_example
from spkplug_lab.systems import Start
from spkplug_lab.trials import Scorer
from spkplug_media.workers import Workers


def exact(turns, random):
    return turns


def partial(turns, random):
    """Half of the turns are missing."""
    return [turn for turn in turns if random.random() < 0.5]


def coarse(turns, random):
    """As from subtitles: edges are up to 0.3 s off, and a turn stays up to 2 s, until the next."""
    return [
        attrs.evolve(
            turn,
            start=max(turn.start + random.uniform(-0.3, 0.3), 0),
            end=max(turn.end, min(turn.end + 2, following.start)) + random.uniform(0, 0.3),
        )
        for turn, following in pairwise(turns)
    ]


def spoilt(episode, spoil, random):
    reference = episode.source.reference
    turns = spoil(sorted(reference.segments, key=lambda turn: turn.start), random)
    return training_example(episode.exact.observations, attrs.evolve(reference, segments=tuple(turns)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--extractor")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    components, workers = Components(extractor=arguments.extractor), Workers(1)
    extractor, registry = components.create_extractor(), components.registry
    sources = sources_in(arguments.corpus / "episodes", None, None, registry)
    episodes = load_episodes(sources, arguments.corpus / "voices", extractor, registry, workers)
    start = Start(components, extractor)
    (labeler,), _ = start.labelers(["searn-easy-first"])
    shipped = start.shipped(labeler)

    def errors(model, episode):
        return Scorer(extractor).errors(episode, model.label(episode.exact.observations))

    usual = {episode: errors(shipped, episode) for episode in episodes}
    rows = []
    for spoil in exact, partial, coarse:
        for count in 1, 3:
            random, changes, kept = np.random.default_rng(0), [], 0
            for first in range(0, len(episodes), 2):
                order = episodes[first:] + episodes[:first]
                examples = [spoilt(episode, spoil, random) for episode in order[:count]]
                model = fine_tune(labeler, shipped, examples, workers=workers)
                kept += (same := model.weights is shipped.weights)
                before = [usual[episode] for episode in order[count:]]
                after = before if same else [errors(model, episode) for episode in order[count:]]
                changes.append(sum(after, Errors()).ier - sum(before, Errors()).ier)
            figures = f"{np.mean(changes):+.1f}", f"{max(changes):+.1f}"
            rows.append((spoil.__name__, count, f"{len(changes) - kept} of {len(changes)}", *figures))
    title = f"Change in IER from the shipped model's {sum(usual.values(), Errors()).ier:.1f}"
    print_table(title, ("Labels", ">Episodes", ">New weights taken", ">Mean", ">Worst"), rows)


if __name__ == "__main__":
    main()
