"""Tell a sound or a manner of speaking in brackets, such as `[Laughs]`, from a speaker's name."""

import re

from spkplug import name_key
from spkplug_formats.languages import language_code

# Words that are also common names, such as Bell, Chuck and Hum, are listed only in their other forms.
_STEMS = frozenset(
    """
    alarm angri applaud applause aside bang bark beep bellow blare blast bleep boom booing boos break breath
    buzz cackle chant chatter cheer chime chirp choke chuckle clang clank clap clatter clear click close
    commotion continue cough crack crackle crash creak cri crosstalk cry distort door echoes echoing engine
    exclaim exhale explosion fade flashback footstep foreign gag gasp giggle groan growl grumble grunt gulp
    gunfire gunshot hesitate hiccup hiss honk howl humming hums imitate inaudible indistinct inhale
    instrumental interrupt jingle kisses kissing knock laugh laughter loud mimic moan mock mouth muffle
    mumble murmur music mutter nervous noise open overlap overlapping panting pants pause phonetic plays
    playing quiet rattle reading reads recite revs revving ringing rings roar rumble rustle sarcastic scoff
    scream screech shatter shot shout shriek shudder shush sic sigh silence singing sings siren slam slur
    snap snarl sneeze snicker sniff sniffle snore snort sob soft sound speaks speaking splash squeak squeal
    stammer static stutter theme thud thump thunder translate unclear unintelligible wail weep wheeze
    whimper whine whir whisper whistle whoop whoosh yawn yell
    applaudissement musique rire soupir applaus beifall gelächter lachen lacht musik seufzt unverständlich
    aplauso música ríe risa riso suspira applausi musica risate gelach muziek аплодисменты музыка смех
    смеётся смеется 音乐 音樂 笑 笑声 掌声 音楽 拍手 음악 박수 웃음
    """.split()  # noqa: SIM905
)
_ENDING = re.compile(r"(?:ingly|ing|ly|ed|es|s)$")


def is_sound(text: str) -> bool:
    """Whether the words say what is heard, or how or in which language a line is spoken."""
    words = re.findall(r"[^\W\d]+", name_key(text))
    in_language = len(words) > 1 and words[0] == "in"
    return (
        in_language
        or (len(words) == 1 and len(words[0]) > 5 and language_code(words[0]) is not None)
        or any(not _STEMS.isdisjoint(_stems(word)) for word in words)
    )


def may_be_verb(text: str) -> bool:
    """Whether the last word ends as in `ENGINE STALLS` or `PANICKING`. So does `James`."""
    return bool(_ENDING.search(text.lower()))


def _stems(word: str) -> tuple[str, ...]:
    stem = _ENDING.sub("", word)
    if stem == word:
        return (word,)
    return word, stem, stem + "e", stem[:-1] if stem[-2:-1] == stem[-1:] else stem
