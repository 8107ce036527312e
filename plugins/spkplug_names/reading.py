"""From a conversation's text to its mentions: language, gloss, finding, frames, and the user's spellings."""

from collections.abc import Sequence
from typing import NamedTuple

from spkplug import Conversation, Segment
from spkplug_names.finder import Mention, find_mentions
from spkplug_names.frames import without_framed
from spkplug_names.gloss import glossed
from spkplug_names.language import UNLISTED, Language, english, language_called, language_of
from spkplug_names.matching import name_words
from spkplug_names.roster import CLOSE, Roster, called_words, respelt
from spkplug_names.text import Turn, turns_of
from spkplug_names.vocabulary import Use, Vocabulary, Word, is_known_language

MAX_NOTES, SMALL_LIBRARY = 20_000, 12


class Reading(NamedTuple):
    """`language` is None for the vocabulary's own language. Any other is read through its gloss."""

    language: Language | None
    turns: list[Turn]
    words: list[list[Word]]
    mentions: list[Mention]


def read(conversation: Conversation, vocabulary: Vocabulary, language: Language | None = None) -> Reading:
    """`language` overrides the conversation's own."""
    turns = turns_of(conversation.segments)
    language = language or _foreign_language(conversation, turns, vocabulary)
    if language and (not vocabulary.glosses or (language.needs_cast and not conversation.cast)):
        return Reading(language, turns, [[vocabulary[token] for token in turn.tokens] for turn in turns], [])
    cast = Roster(conversation.cast)
    reading = _found(turns, vocabulary, language, conversation.cast, cast)
    mentions = without_framed(reading.mentions, reading.turns, reading.words, {*cast.words})
    if conversation.cast:
        mentions = respelt(mentions, reading.words, cast, is_cast=True)
    # Most people in a large library are not in this recording, so it takes a closer match.
    library = conversation.spellings
    likely = [*conversation.known.values(), *(library if len(library) <= SMALL_LIBRARY else ())]
    if conversation.notes and mentions:
        likely += _names_in(conversation.notes, vocabulary, language)
    if likely:
        mentions = respelt(mentions, reading.words, Roster(likely), is_cast=False)
    if len(library) > SMALL_LIBRARY:
        mentions = respelt(mentions, reading.words, Roster(library), is_cast=False, least=CLOSE)
    return reading._replace(mentions=mentions)


def _foreign_language(
    conversation: Conversation, turns: Sequence[Turn], vocabulary: Vocabulary
) -> Language | None:
    """Many tools write "en" whatever was said, so the words may overrule that code."""
    code = conversation.language if vocabulary.glosses else None
    stated = (language_called(code) or UNLISTED) if code else None
    if stated and stated is not english():
        return stated
    known = is_known_language(turns, [[vocabulary[token] for token in turn.tokens] for turn in turns])
    if known and (stated or not vocabulary.glosses):
        return None
    found = language_of(turn.tokens for turn in turns) if vocabulary.glosses else UNLISTED
    if found is english() or found is UNLISTED:
        return None if known else UNLISTED
    return found


def _found(
    turns: list[Turn], vocabulary: Vocabulary, language: Language | None, names: Sequence[str], roster: Roster
) -> Reading:
    if language:
        turns = glossed(
            turns,
            language,
            [word for name in names for word in name_words(name)],
            lambda word: roster.has_like(word, CLOSE),
        )
    words = [[vocabulary[token] for token in turn.tokens] for turn in turns]
    expected = {*roster.words}
    if expected:
        # A recogniser may leave a name in lower case, and some scripts have no capitals.
        words = [
            [
                word._replace(capital=True) if word.use is Use.UNSEEN and word.key in expected else word
                for word in line
            ]
            for line in words
        ]
        expected |= called_words(words, roster)
    return Reading(language, turns, words, find_mentions(turns, words, expected))


def _names_in(notes: str, vocabulary: Vocabulary, language: Language | None) -> list[str]:
    lines = [Segment(None, None, str(at), line) for at, line in enumerate(notes[:MAX_NOTES].splitlines())]
    reading = _found(turns_of(lines), vocabulary, language, (), Roster(()))
    full = {part for each in reading.mentions if len(each.parts) > 1 for part in each.parts}
    return [
        each.spelling
        for each in reading.mentions
        if each.cased and (len(each.parts) > 1 or each.parts[0] not in full)
    ]
