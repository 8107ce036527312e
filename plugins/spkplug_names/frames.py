"""Frames in which a name names nobody: quoted, read aloud, supposed, acted, or announced for another day."""

import re
from collections.abc import Sequence
from functools import cache

from spkplug_names.finder import Mention
from spkplug_names.language import english, phrases_of
from spkplug_names.lists import TITLES
from spkplug_names.matching import parts_agree
from spkplug_names.text import Turn
from spkplug_names.vocabulary import Word

# How many tokens a frame reaches: reported speech, a letter or a role, and a sentence about another day.
SPEECH_REACH, READING_REACH, SENTENCE_REACH = 14, 70, 25
FRAME_TURNS = 4
_CLAUSE_BREAK = re.compile(r" (?:and|but|so|who|whose|which|because|ahead|before|about) ")
_FUTURE = re.compile(r" (?:will|well|ill|shell|hell|theyll|gonna|going to) ")


@cache
def _phrases(*frames: str) -> str:
    phrases = (phrase for frame in frames for phrase in phrases_of(english().frames[frame]))
    escaped = (
        re.escape(phrase).replace(r"\ \*", "(?: [^ .?!]+){0,3}").replace(r"\^", "[.?!]") for phrase in phrases
    )
    return f"(?:{'|'.join(escaped)})"


@cache
def _pattern(template: str) -> re.Pattern[str]:
    """A regular expression in which <frame> stands for any phrase of that frame, with its leading space."""
    return re.compile(
        re.sub(r"<([a-z_|]+)>", lambda match: f"(?: {_phrases(*match[1].split('|'))}(?= |$))", template)
    )


def _has(template: str, text: str) -> bool:
    return _pattern(template).search(text) is not None


def _text(words: Sequence[Word]) -> str:
    """Folded and without commas, with a space before each word."""
    return "".join(
        [f" {word.key}s" if word.possessive else f" {word.key}" for word in words if word.key not in ",-—–"]
    )


def without_framed(
    mentions: Sequence[Mention], turns: Sequence[Turn], lines: Sequence[Sequence[Word]], cast: set[str]
) -> list[Mention]:
    """Without the framed mentions, and without later talk of a person who exists only inside a frame.

    A reply such as "Good question, Karen" would otherwise name whoever read Karen's letter.
    """
    frames = _Frames(turns, lines)
    assumed = [each for each in mentions if frames.is_assumed(each)]
    elsewhere = [each for each in mentions if frames.is_elsewhere(each)]
    dropped = {*assumed, *elsewhere}
    first_turns = {each.parts: each.turn for each in reversed(mentions)}
    real = {
        each.parts for each in mentions if assumed and each not in dropped and frames.is_vouched_for(each)
    }
    unreal = {
        each.parts
        for each in assumed
        if first_turns[each.parts] >= each.turn - FRAME_TURNS
        and not cast.issuperset(each.parts)
        and not any(parts_agree(each.parts, other) for other in real)
    }
    unreal_words = {(word,) for parts in unreal for word in parts}
    others = {
        (word,)
        for each in mentions
        if len(each.parts) > 1 and each.parts not in unreal
        for word in each.parts
    }
    unreal |= unreal_words - others
    announced = {(each.turn, word): each.start for each in elsewhere for word in each.parts}
    return [
        each
        for each in mentions
        if each not in dropped
        and each.parts not in unreal
        and (len(each.parts) > 1 or each.start < announced.get((each.turn, each.parts[0]), each.end))
    ]


class _Frames:
    def __init__(self, turns: Sequence[Turn], lines: Sequence[Sequence[Word]]) -> None:
        self.turns, self.lines = turns, lines
        self.first_turns = {turn.speaker: at for at, turn in reversed(list(enumerate(turns)))}
        self._quoted: dict[int, set[int]] = {}
        self._leads = {
            phrase.split()[-1]
            for frame in ("claim", "role")
            for phrase in phrases_of(english().frames[frame])
        }

    def is_assumed(self, mention: Mention) -> bool:
        """Whether the name is claimed in a quotation, a letter, a supposition or a role."""
        line, start = self.lines[mention.turn], self._start(mention)
        after = _text(line[mention.end : mention.end + 20])
        led = start > 0 and _text(line[start - 1 : start]).strip() in self._leads
        signs_on = after.startswith((" here", " speaking"))
        if line[mention.end - 1].possessive or not (led or signs_on):
            return False
        before = " ." * (start <= READING_REACH) + _text(line[max(0, start - READING_REACH) : start])
        if _has("<role>$|<supposition><aside>{0,3}<claim>$", before[-120:]):
            return True
        if not (signs_on or _has("<claim>$", before[-30:])):
            return False
        taken_back = _has("^(?: [^ .?!]+){0,14}(?:<attribution>(?: [.?!]|$)|(?: [.?!])?<retraction>)", after)
        if taken_back or self._is_in_quotation_marks(mention):
            return True
        before = _pattern("<own_speech|authorship>").sub("", before)
        if _has(
            f"<speech>(?: [.?!]? ?(?:hi|hello|hey|good \\w+) ?[.?!]?| [^ .?!]+){{0,{SPEECH_REACH}}}$", before
        ):
            return True
        earlier = self._earlier_turns(mention, READING_REACH - start)
        # Someone new who speaks after "a message from a listener" is that listener.
        is_new = self.first_turns[self.turns[mention.turn].speaker] == mention.turn
        if _has("<reading>", _pattern("<reading_ends>").split(before if is_new else earlier + before)[-1]):
            return True
        return _has("<acting>", earlier + before) and not _has(" (?:play|playing|be the)(?= |$)", after)

    def is_vouched_for(self, mention: Mention) -> bool:
        """Whether the person introduces themselves or is invited to speak."""
        line, start = self.lines[mention.turn], self._start(mention)
        before, after = _text(line[max(0, start - 6) : start]), _text(line[mention.end : mention.end + 4])
        return _has(" (?:im|i am|my name is)$| (?:joined|joining|guest)(?= |$)", before) or " joins" in after

    def is_elsewhere(self, mention: Mention) -> bool:
        """Whether the person is said to be away, or to take part on another day."""
        line, start = self.lines[mention.turn], self._start(mention)
        *_, previous, before = re.split("[.?!]", "." + _text(line[max(0, start - SENTENCE_REACH) : start]))
        after = re.split("[.?!]", _text(line[mention.end : mention.end + SENTENCE_REACH]))[0]
        if _has("<standing_in>$", before[-30:]) or _pattern("<away>").match(after):
            return True
        if not _has("<coming_day|earlier_show>", previous + before + after) or _has("<claim>$", before[-30:]):
            return False
        if _has("^<trailer>?<coming_day>(?: :| on the \\w+| we have| its)*$", before):
            return True
        before = _pattern("<this_day>").split(before)[-1]
        clause = f"{_CLAUSE_BREAK.split(before + ' ')[-1]}[name]{_CLAUSE_BREAK.split(after + ' ')[0]}"
        clause = f" {clause.strip()} "
        # "Next week I'm joined by Ada and Ben" announces Ben too.
        if before.endswith(" and"):
            clause = f"{before} [name] "
        if _has("<this_day>| thanks? ", clause) or not _has("<taking_part>", clause):
            return False
        if _has(r"<earlier_show>.*\[name", clause) or (
            _has("<coming_day>", previous) and _FUTURE.search(clause)
        ):
            return True
        habitual = _has(" on [a-z]+day ", clause) and not _FUTURE.search(clause)
        return _has("<coming_day>", clause) and not habitual

    def _start(self, mention: Mention) -> int:
        """Where the name begins, with its title."""
        return mention.start - (
            mention.start > 0 and self.lines[mention.turn][mention.start - 1].key in TITLES
        )

    def _is_in_quotation_marks(self, mention: Mention) -> bool:
        """Some transcripts put marks around every turn, which quote nobody else."""
        if mention.turn not in self._quoted:
            turn = self.turns[mention.turn]
            quoted = turn.quoted
            self._quoted[mention.turn] = quoted if len(quoted) < len(turn.tokens) else set()
        return {mention.start - 1, mention.start} <= self._quoted[mention.turn]

    def _earlier_turns(self, mention: Mention, reach: int) -> str:
        words: list[Word] = []
        for line in reversed(self.lines[max(0, mention.turn - FRAME_TURNS) : mention.turn]):
            if len(words) < reach:
                words[:0] = line[len(words) - reach :]
        return _text(words)
