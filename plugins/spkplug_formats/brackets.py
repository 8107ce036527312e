"""Tell `[Ada] Hello` from `[Laughs] Hello` by the habits of the whole file."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spkplug_formats.sounds import is_sound, may_be_verb
from spkplug_formats.speakers import is_bare_name, is_role


class Bracket(NamedTuple):
    """Text in brackets at the start of a line. It is `alone` if no words follow it."""

    opening: str
    text: str
    alone: bool
    opens_file: bool = False


def bracketed_names(brackets: Sequence[Bracket], numbered: int, with_colon: int) -> set[tuple[str, str]]:
    """The opening bracket and the text of those that are labels.

    A file labels its speakers in one style, so it counts how many labels are `numbered` ids in brackets,
    and how many are `with_colon`.
    """
    uses = Counter((each.opening, each.text) for each in brackets if not each.alone)
    alone = Counter((each.opening, each.text) for each in brackets if each.alone)
    sounds = {key for key in uses | alone if alone[key] >= uses[key] or is_sound(key[1])}
    sound_styles = {_style(*key) for key in sounds}
    names: dict[str, Counter[tuple[str, str]]] = {}
    for (opening, text), count in uses.items():
        if (opening, text) in sounds or not (is_role(text) or is_bare_name(text)):
            continue
        # Where sounds are written just like names, an unlisted one may pass for a name.
        doubtful = _style(opening, text) in sound_styles and may_be_verb(text) and not is_role(text)
        if count > 2 or not doubtful:
            names.setdefault(opening, Counter())[opening, text] = count
    usual = max(names.values(), key=Counter.total, default=Counter())
    roles = {key for each in names.values() for key in each if is_role(key[1])}
    styles = {_style(*key) for key in usual}
    among_sounds = sum(uses[key] for key in sounds if _style(*key) in styles)
    habit = usual.total() + numbered > max(1, with_colon) and (
        usual.total() > among_sounds or max(usual.values(), default=0) > 1
    )
    # One full name is enough where it comes first and nothing else looks like it.
    first = brackets[0][:2] if brackets and brackets[0].opens_file else None
    habit |= (
        first in usual and len(brackets[0].text.split()) > 1 and not with_colon and not styles & sound_styles
    )
    return roles | set(usual if habit else ())


def _style(opening: str, text: str) -> tuple[str, bool, bool]:
    return opening, text.isupper(), text.islower()
