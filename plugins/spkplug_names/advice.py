"""What a resolver gives beside the names: the spelling of what was misheard, and why nobody is named."""

from collections import Counter

from spkplug_names.language import UNLISTED
from spkplug_names.scene import Scene
from spkplug_names.text import fold, turns_of
from spkplug_names.vocabulary import without_possessive

MAX_LISTED = 4
_NAME_THEM = "Name the voices with `spkplug edit`, or enrol them with `spkplug enroll`."


def respellings_of(scene: Scene) -> dict[str, str]:
    """A lone word is respelt only if every use of it is that name, since the change applies everywhere."""
    changed = [each for each in scene.mentions if each.heard and each.heard != each.spelling]
    turns = turns_of(scene.conversation.segments) if changed else []
    uses = Counter(fold(without_possessive(token)) for turn in turns for token in turn.tokens)
    as_name = Counter(fold(word) for each in changed for word in (each.heard or "").split())
    return {
        each.heard: each.spelling
        for each in changed
        if each.heard and (" " in each.heard or as_name[fold(each.heard)] >= uses[fold(each.heard)])
    }


def why_nobody(scene: Scene, glosses: bool) -> str | None:
    """None where names were found, so that the candidates and their confidence are the explanation."""
    language, cast = scene.language, scene.conversation.cast
    if not any(turn.tokens for turn in scene.turns):
        return "There are no words to find names in. Give a transcript, or use --transcribe."
    if scene.speakers == [None]:
        return "The words have no speakers. Give the audio too, or a transcript that marks who speaks."
    if language and not glosses:
        return (
            "The words are not in the language that this naming model was trained on. Try the default model."
        )
    if language and language.needs_cast and not cast:
        advice = "List who takes part with --cast or in <stem>.cast.txt, or set --language if that is wrong."
        if language is UNLISTED:
            return f"The words seem to be in a language for which there are no naming cues. {advice}"
        return f"The words seem to be in {language.name}, in which only people in a cast are named. {advice}"
    if language and language.needs_cast:
        return (
            f"The words seem to be in {language.name}, in which little but a self-introduction is "
            f"understood. {_NAME_THEM}"
        )
    if not scene.mentions:
        return f"No name is said that could be a speaker's. {_NAME_THEM}"
    if cast and not any(scene.in_cast(name) for name in range(len(scene.names))):
        commonest = sorted(scene.names, key=lambda name: -len(name.mentions))[:MAX_LISTED]
        said = ", ".join(name.spelling for name in commonest)
        return f"Nobody in the cast is mentioned. The words name {said}. Add to the cast whoever is missing."
    return None
