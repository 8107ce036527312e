"""Seeded test data that needs no audio: episodes in scenes, with noisy evidence."""

from collections.abc import Sequence

import numpy as np

from spkplug.arrays import SAMPLE_RATE, Floats, Ints, softmax, unit
from spkplug.base.resolver import Conversation, NamedConversation
from spkplug.observations import Example, Observations
from spkplug.result import Result, Segment, Speaker

NAMES = ("Ada", "Ben", "Cy")
STRANGERS = 2
SCENE_SEGMENTS = 20
DIMENSIONS = 32


def make_example(
    segments: int = 200, names: Sequence[str] = NAMES, seed: int = 0, noise: float = 1.0, features: int = 4
) -> Example:
    """An episode in which history helps: two people a scene, who mostly keep the floor.

    Short segments have weaker evidence. At `noise` 1 the extractor's decision is wrong about one time
    in six. `features` is the width of `Observations.evidence`.
    """
    random = np.random.default_rng(seed)
    other, candidates = len(names), len(names) + 2
    people = _who_speaks(random, segments, other + STRANGERS)
    truth = np.where(people < 0, other + 1, np.minimum(people, other))
    durations = random.uniform(0.4, 3.0, segments).round(2)
    ends = np.cumsum(durations + random.uniform(0, 0.5, segments).round(2))

    separation = 1.8 * np.sqrt(durations)[:, None] / max(noise, 1e-3)
    right = np.eye(candidates)[truth]
    scores = separation * (separation * right + random.normal(size=right.shape))
    probabilities = softmax(scores)
    decision = probabilities.argmax(axis=1)
    columns = [
        probabilities,
        np.log(probabilities + 1e-4) / 4,
        np.broadcast_to(np.arange(candidates) == other, right.shape),
        np.broadcast_to(np.arange(candidates) == other + 1, right.shape),
        *random.normal(size=(max(features - 4, 0), *right.shape)),
    ]
    voices = unit(random.normal(size=(other + STRANGERS + 1, DIMENSIONS)))
    blur = noise * random.normal(size=(segments, DIMENSIONS)) / np.sqrt(DIMENSIONS * durations[:, None])
    pairs = np.stack([np.arange(segments - 1), np.arange(1, segments)], axis=1)
    pairs = pairs[(people[pairs] >= 0).all(axis=1) & (random.random(len(pairs)) < 0.3)]
    one_voice = people[pairs[:, 0]] == people[pairs[:, 1]]
    observations = Observations(
        names=tuple(names),
        spans=np.stack([ends - durations, ends], axis=1),
        probabilities=probabilities,
        decision=decision,
        evidence=np.stack(columns[:features], axis=2).astype(np.float32),
        vectors=unit(voices[people] + blur).astype(np.float32),
        groups=np.unique(people, return_inverse=True)[1],
        same=pairs[one_voice],
        different=pairs[~one_voice],
    )
    costs: Floats = durations[:, None] * (1 - right)
    return Example(observations, costs)


def _who_speaks(random: np.random.Generator, segments: int, people: int) -> Ints:
    """[segments]: a person's number, or -1 for a noise."""
    scenes = [random.choice(people, 2, replace=False) for _ in range(segments // SCENE_SEGMENTS + 1)]
    floor = np.cumsum(random.random(segments) < 0.25) % 2
    speaking = np.array(scenes)[np.arange(segments) // SCENE_SEGMENTS, floor]
    return np.where(random.random(segments) < 0.1, -1, speaking)


FIRST_NAMES = ("Maria", "James", "Linda", "Robert", "Susan", "David", "Karen", "Peter")
SURNAMES = ("Lopez", "Walker", "Chen", "Miller", "Novak", "Brown", "Patel", "Evans")


def make_conversation(seed: int = 0) -> NamedConversation:
    """A short interview in which the host names herself, her guest, and someone who is not there."""
    random = np.random.default_rng(seed)
    host, guest, absent = (
        f"{first} {last}"
        for first, last in zip(
            random.permutation(FIRST_NAMES)[:3], random.permutation(SURNAMES), strict=False
        )
    )
    lines = (
        f"Good evening. I'm {host}. Joining me now is {guest}.",
        "Thanks for having me.",
        f"Last week {absent} said that the bridge is safe. Is it?",
        "We measured it twice, and we think so.",
        f"That was {guest}. Thank you.",
    )
    segments = tuple(
        Segment(4.0 * turn, 4.0 * turn + 3.5, f"SPEAKER_0{turn % 2}", line) for turn, line in enumerate(lines)
    )
    conversation = Conversation(recording=f"interview{seed}", segments=segments)
    return NamedConversation(conversation, {"SPEAKER_00": host, "SPEAKER_01": guest})


def make_result(segments: int = 4, names: Sequence[str] = ("Ada Lovelace", "Zoë O'Neill")) -> Result:
    """Named speakers who take turns, with words that a careless writer would mangle."""
    texts = ("Is 2 < 3 & 3 > 2?", 'She said "yes", twice.', "Ça va très bien.", "Good night.")
    turns = tuple(
        Segment(2.0 * turn + 0.5, 2.0 * turn + 2, names[turn % len(names)], texts[turn % len(texts)], 0.95)
        for turn in range(segments)
    )
    speakers = tuple(Speaker(name, name, 0.99, "voice") for name in names[:segments])
    return Result("scene", turns, speakers, 2.0 * segments + 1)


VOWEL_FORMANTS = ((730, 1090, 2440), (270, 2290, 3010), (530, 1840, 2480), (570, 840, 2410), (300, 870, 2240))


def make_audio(syllables: int = 16, pitch: float = 120.0, seed: int = 0) -> Floats:
    """Babble in a voice of `pitch` hertz: a vowel every quarter of a second, at `SAMPLE_RATE`."""
    random = np.random.default_rng(seed)
    time = np.linspace(0, 1, SAMPLE_RATE // 4, endpoint=False)
    harmonics = np.arange(1, int(5000 / pitch))[:, None]
    sounds = [np.zeros(0)]
    for vowel in random.integers(len(VOWEL_FORMANTS), size=syllables):
        contour = pitch * (1 + random.uniform(-0.1, 0.1) + random.uniform(-0.2, 0.1) * time)
        gains = np.ones((len(harmonics), len(time))) / harmonics
        for start, end in zip(VOWEL_FORMANTS[vowel - 1], VOWEL_FORMANTS[vowel], strict=True):
            formant = end + (start - end) * np.exp(-6 * time)
            ratio = harmonics * contour / formant
            gains /= np.hypot(1 - ratio**2, ratio * 100 / formant)
        buzz = (gains * np.sin(2 * np.pi * harmonics * np.cumsum(contour) / SAMPLE_RATE)).sum(axis=0)
        sounds.append(0.3 * np.sin(np.pi * time) * buzz / np.abs(buzz).max())
    samples = np.concatenate(sounds)
    return np.asarray(samples + random.normal(0, 1e-3, len(samples)), np.float32)
