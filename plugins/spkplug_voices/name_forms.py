"""Compare the forms in which one person's name may be given."""

import re
from difflib import SequenceMatcher

from spkplug import name_key

LIKELY = 0.5  # Weaker hints of a name do not add up: a host mentions the same politician every week.


def name_words(name: str) -> list[str]:
    """Without the `(2)` that marks a second person of the same name."""
    return name_key(re.sub(r"\(\d+\)$", "", name)).split()


def compatible(first: str, second: str) -> bool:
    """Whether one voice could bear both: Ada and Ada Lovelace, Joe and Joseph Watkins, or a misspelling."""
    short, long = sorted((name_words(first), name_words(second)), key=len)
    if len(short) < 2:
        return short == long or (len(short) == 1 and short[0] in long)
    one, other = sorted((short[-1], long[-1]))
    return short[0][:2] == long[0][:2] and SequenceMatcher(None, one, other).ratio() >= 0.8
