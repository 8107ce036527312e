"""Small labelled corpora of tones, and a registry that can work on them."""

import attrs
import numpy as np

import spkplug
from tone_voices import Tones, record

PITCHES = {"Ada": 3, "Ben": 7, "Cy": 11, "guest": 20}
TURN, PAUSE = 1.0, 0.5


@attrs.frozen(kw_only=True, slots=False)
class ToneExtractor(Tones):
    """With evidence on the scale of a real extractor's, so that history can outweigh it."""

    name = "tones"

    def observe(self, analysis, cast, spans=None):
        seen = super().observe(analysis, cast, spans)
        return attrs.evolve(seen, evidence=seen.probabilities[:, :, None])


def lab_registry(*others):
    """Everything installed, with `tones` and `others` added."""
    installed = spkplug.default_registry().classes
    registry = spkplug.Registry({kind: dict(classes) for kind, classes in installed.items()})
    for cls in (ToneExtractor, *others):
        registry.of_kind(cls.kind)[cls.name] = cls
    return registry


def write_rttm(path, turns):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (f"SPEAKER {path.stem} 1 {a} {b - a} <NA> <NA> {who} <NA> <NA>\n" for a, b, who in turns)
    path.write_text("".join(lines), encoding="utf-8")
    return path


def write_corpus(folder, episodes=3, turns=16, seed=0):
    """`folder/episodes` and `folder/voices`. Cy always speaks in Ben's voice, right after Ada."""
    random = np.random.default_rng(seed)
    for name in "Ada", "Ben", "Cy":
        record(folder / "voices" / f"{name}.wav", PITCHES[name], seconds=3)
    for number in range(episodes):
        drawn = ["Ben", "Ada", "Ben", *random.choice(["Ada", "Ben", "guest"], turns - 3)]
        people = [
            "Cy" if (who, last) == ("Ben", "Ada") else who
            for who, last in zip(drawn, ["", *drawn], strict=False)
        ]
        media = record(
            folder / "episodes" / f"ep{number}.wav", *(PITCHES[who] for who in drawn), seconds=TURN
        )
        starts = np.arange(turns) * (TURN + PAUSE)
        write_rttm(media.with_suffix(".rttm"), zip(starts, starts + TURN, people, strict=True))
    return folder / "episodes", folder / "voices"


def write_interviews(folder, count=12):
    from spkplug.testing import make_conversation

    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(count):
        example = make_conversation(seed)
        lines = (f"{example.names[each.speaker]}: {each.text}\n" for each in example.conversation.segments)
        (folder / f"interview{seed}.txt").write_text("".join(lines), encoding="utf-8")
    return folder
