"""Tell a sound or a manner of speaking in brackets, such as `[Laughs]`, from a speaker's name."""

import re

from spkplug import name_key
from spkplug_formats.languages import language_code

# Words that are also common names, such as Bell, Chuck and Hum, are listed only in their other forms.
_STEMS = frozenset(
    """
    alarm ambience angri applaud applause aside bang bark beat beep belch bellow bells birds birdsong blare
    blast bleep blow booing boom boos break breath burp buzz buzzer cackle chant chatter cheer chew chime
    chirp choke chuckle clang clank clap clatter clear click clink close cluck commotion continue cough
    crack crackle crash creak cri croak crosstalk crunch cry ding distant distort dog door drip drum echoes
    echoing engine exclaim exhale explosion fade fireworks flashback footstep foreign gag gasp giggle groan
    growl grumble grunt gulp gunfire gunshot gurgle heartbeat heavy hesitate hiccup hiss honk hoot horn howl
    huff humming hums hush imitate inaudible indistinct inhale instrumental interrupt jeer jingle kisses
    kissing knock laugh laughter loud meow mimic moan mock mouth muffle mumble murmur music mutter neigh
    nervous noise ominous open overlap overlapping panting pants pause phonetic playing plays purr quiet
    rain rattle reading reads recite retch revs revving ringing rings roar rumble rustle sarcastic scoff
    scream screech scuffle shatter shiver shot shout shriek shudder shush sic sigh silence singing sings
    siren slam slur slurp smack smash snap snarl sneeze snicker sniff sniffle snigger snore snort sob soft
    sound speaking speaks spit splash splutter squeak squeal stammer static strain stutter swallow theme
    thud thump thunder tick traffic translate trill unclear unintelligible upbeat vibrate wail waves weep
    wheeze whimper whine whir whisper whistle whoop whoosh wince wind yawn yell yelp
    applaudissement musique rire soupir applaus beifall gelächter lachen lacht musik seufzt unverständlich
    aplauso música ríe risa riso suspira applausi musica risate gelach muziek аплодисменты музыка смех
    смеётся смеется 拍手 음악 박수 웃음
    """.split()  # noqa: SIM905
)
_NAMES_LIKE_VERBS = frozenset(
    """
    adams agnes ahmed alfred billy charles davies ed emily evans frances fred giles hans holly hughes ines
    irving jacques james jared jones jules kelly king lars lily miles mohamed mohammed molly moses myles ned
    niels nils polly reed rhys roberts sally sterling ted wally wes williams willy yves
    """.split()  # noqa: SIM905
)
_ENDING = re.compile(r"(?:ingly|ing|ly|ed|es|s)$")


def is_sound(text: str) -> bool:
    """Whether the words say what is heard, or how or in which language a line is spoken."""
    words = re.findall(r"[^\W\d]+", name_key(text))
    in_language = len(words) > 1 and words[0] == "in"
    return (
        in_language
        or any(character in text for character in "音声笑")
        or (len(words) == 1 and len(words[0]) > 5 and language_code(words[0]) is not None)
        or any(not _STEMS.isdisjoint(_stems(word)) for word in words)
    )


def may_be_verb(text: str) -> bool:
    """Whether the last word ends as in `ENGINE STALLS` or `PANICKING`. Some names do too."""
    word = text.lower().split()[-1]
    return bool(re.search(r"(?:ing|ly|ed|[^aiosu]s)$", word)) and word not in _NAMES_LIKE_VERBS


def _stems(word: str) -> tuple[str, ...]:
    stem = _ENDING.sub("", word)
    if stem == word:
        return (word,)
    return word, stem, stem + "e", stem[:-1] if stem[-2:-1] == stem[-1:] else stem
