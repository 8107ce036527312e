"""Simulated evidence from outside the text, so that transcripts alone can teach its weight.

Extractors promise calibrated scores, so their distribution is known without any audio.
"""

from collections.abc import Mapping
from random import Random

import attrs

from spkplug_names.lists import name_lists
from spkplug_names.matching import name_parts
from spkplug_names.scene import Scene

# A voice may not fit its name: a child, a trans speaker, a name borne otherwise abroad, a poor line.
GENDER_MISMATCHES = 0.06
# The mean log-likelihood ratio of a true match, from seconds of a poor line to minutes of a good one.
VOICE_SEPARATIONS = (1.0, 3.0, 8.0)


def with_simulated_evidence(scene: Scene, names: Mapping[str, str], random: Random) -> Scene:
    """The scene with some of: voices' genders, scores against known voices, and known names."""
    conversation = scene.conversation
    speakers = [speaker for speaker in scene.speakers if speaker is not None]
    present = {speaker: names[speaker] for speaker in speakers if speaker in names}
    # Those who are only talked about may be in a library too.
    discussed = [name.spelling for name in scene.names if name.is_full or len(name.mentions) > 2]
    people = [*dict.fromkeys([*present.values(), *random.sample(discussed, min(3, len(discussed)))])]
    if not conversation.female and random.random() < 0.5:
        female = {speaker: _voice_gender(present.get(speaker, ""), random) for speaker in speakers}
        conversation = attrs.evolve(conversation, female=female)
    if not conversation.voice_scores and random.random() < 0.3:
        mean, library = random.choice(VOICE_SEPARATIONS), [name for name in people if random.random() < 0.5]
        scores = {
            speaker: {
                name: random.gauss(mean if present.get(speaker) == name else -mean, (2 * mean) ** 0.5)
                for name in library
            }
            for speaker in speakers
        }
        conversation = attrs.evolve(conversation, voice_scores=scores)
    if random.random() < 0.3:
        known = {speaker: name for speaker, name in present.items() if random.random() < 0.4}
        conversation = attrs.evolve(conversation, known=known)
    return attrs.evolve(scene, conversation=conversation)


def _voice_gender(name: str, random: Random) -> float:
    female = name_lists().is_female((*name_parts(name), "")[0])
    if female is None:
        return float(random.random() < 0.5)
    return float(female != (random.random() < GENDER_MISMATCHES))
