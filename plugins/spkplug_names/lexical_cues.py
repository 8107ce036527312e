"""Lexical cues that a person is present or only discussed, which hold across many wordings.

Word patterns see a few tokens around a name. A cue reads the whole passage about the person, so it finds
the "joins us" that follows a long job title, or comes two sentences later with "she".
"""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from spkplug import Array
from spkplug_names.finder import Mention
from spkplug_names.vocabulary import Word

BEFORE, AFTER, OPENING = 16, 90, 9

_OFFICES = (
    "president|senator|sen|governor|gov|secretary|minister|mayor|congress(?:wo)?man|representative|rep|"
    "general|judge|justice|leader|speaker|chancellor|king|queen|pope|candidate|nominee"
)
_JOBS = (
    r"\w{3,}(?:ist|ician|ographer|orian|ologer)|(?:co)?(?:founder|author|director|host|owner|chair)|"
    "professor|lecturer|fellow|scholar|analyst|researcher|advis[eo]r|consultant|expert|reporter|correspondent|"
    "editor|critic|writer|commentator|contributor|producer|blogger|poet|playwright|filmmaker|singer|songwriter|"
    "composer|rapper|actor|actress|comedian|painter|chef|dancer|lawyer|attorney|prosecutor|surgeon|nurse|"
    "teacher|principal|pastor|engineer|farmer|student|organizer|manager|executive|ceo|chief|head|coach|"
    "worker|veteran|resident|spokes(?:man|woman|person)|ambassador|teaches|directs|covers|runs|heads"
)


class LexicalCue(IntEnum):
    """The columns of `lexical_cues_of`."""

    INVITED = 0
    ARRIVES = 1
    THANKED = 2
    DESCRIBED = 3
    ANNOUNCED = 4
    SAYS = 5
    SPOKEN_TO = 6
    REPORTS = 7
    IN_OFFICE = 8
    FOLLOWED_UP = 9
    OBJECT = 10
    GONE = 11


# What comes before the name in its sentence, and after it in the passage. Either will do.
_WORDING: dict[LexicalCue, tuple[str | None, str | None]] = {
    LexicalCue.INVITED: (
        r"\b(?:join(?:s|ed|ing)|welcome|guests?|with (?:us|me)|bring in|(?:turn|go|get) to|reached|introduce|"
        r"(?:we|i|weve) (?:called|asked|have|met)|hear from|"
        r"(?:spoke|speak|speaking|talk|talked|talking|down|caught up|check in) (?:with|to))\b",
        None,
    ),
    LexicalCue.ARRIVES: (
        None,
        r"\b(?:join(?:s|ed|ing) (?:us|me)|(?:is|hes|shes) (?:here|live|with (?:us|me)|on the line)|welcome|"
        r"for (?:being|coming|talking|speaking)|to have you|(?:spoke|talked|speaking) (?:with|to) (?:us|me)|"
        r"good (?:morning|afternoon|evening)|our studios?)\b",
    ),
    LexicalCue.THANKED: (r"\b(?:thanks|thank you)\b", r"\b(?:thanks|thank you|pleasure|appreciate)\b"),
    LexicalCue.DESCRIBED: (
        rf"\b(?:{_JOBS})(?: ,)?$",
        rf"^(?:(?:,|is|was|\. s?hes?) (?:\w+ ){{0,6}}?)?(?:{_JOBS})\b",
    ),
    LexicalCue.ANNOUNCED: (r"^(?:\w+ , |and )?(?:that|thats|here|heres|this is)\b(?: \w+){0,5}$", None),
    LexicalCue.SAYS: (
        None,
        r"^(?:[^.]{0,90} , |[^.]* \. s?he )?(?:says|explains|argues|thinks|remembers|recalls)\b",
    ),
    LexicalCue.SPOKEN_TO: (None, r"^(?:[,?] )[^.]*\b(?:you|your|youre|youve)\b"),
    LexicalCue.REPORTS: (
        None,
        r"^(?:\w+ ){0,5}?(?:reports|reporting|has (?:more|the story|the latest|this))\b",
    ),
    LexicalCue.IN_OFFICE: (rf"\b(?:{_OFFICES})(?: of \w+)?(?: ,)?$", None),
    LexicalCue.FOLLOWED_UP: (None, r"\. (?:and )?(?:he|she|hes|shes|his|her)\b"),
    LexicalCue.OBJECT: (r"\b(?:about|of|for|under|by|against|on|in|at|the|like|than)(?: \w+)?$", None),
    LexicalCue.GONE: (
        r"\blate(?: \w+){0,2}$",
        r"^[^.]*\b(?:died|dead|death|killed|murdered|arrested|charged)\b",
    ),
}
_COURTESY = (
    r"\b(?:thanks|thank you|pleasure|welcome|you bet|hi|hello|hey|good (?:morning|afternoon|evening)|"
    r"(?:good|glad|nice|great|happy) to be)\b"
)


def lexical_cues_of(words: Sequence[Sequence[Word]], mentions: Sequence[Mention]) -> Array:
    """[mentions, cues]. A passage ends with its turn, or where a sentence opens with another name."""
    passages = [_passage(words[each.turn], mentions, at) for at, each in enumerate(mentions)]
    cues = np.zeros((len(mentions), len(LexicalCue)), bool)
    for cue, sides in _WORDING.items():
        for side, wording in enumerate(sides):
            if wording:
                search = re.compile(wording).search
                cues[:, cue] |= [search(passage[side]) is not None for passage in passages]
    return cues


def is_courtesy(words: Sequence[Word]) -> bool:
    """Whether a turn opens as one does who has just been greeted or thanked."""
    return re.search(_COURTESY, _text(words[:OPENING])) is not None


def is_plain_introduction(words: Sequence[Word], mention: Mention) -> bool:
    """Whether "I'm" and the name make up a clause of their own."""
    before = _text(words[max(0, mention.start - 4) : mention.start])
    opens = re.search(r"(?:^|[.,?!] |\band )(?:im|i am|my name is)$", before) is not None
    return opens and _text(words[mention.end : mention.end + 1]) in (
        "",
        ".",
        ",",
        "and",
        "in",
        "with",
        "from",
    )


def _passage(words: Sequence[Word], mentions: Sequence[Mention], at: int) -> tuple[str, str]:
    mention = mentions[at]
    end = mention.end + AFTER
    for other in mentions[at + 1 : at + 8]:
        if other.turn == mention.turn and len(other.parts) > 1 and other.parts != mention.parts:
            lead = range(max(mention.end, other.start - 4), other.start)
            if stops := [place for place in lead if words[place].key in (".", "?", "!")]:
                end = min(end, stops[-1] + 1)
                break
    before = _text(words[max(0, mention.start - BEFORE) : mention.start])
    return re.split(r"[.?!] ?", before)[-1], _text(words[mention.end : end])


def _text(words: Sequence[Word]) -> str:
    return " ".join([word.key for word in words])
