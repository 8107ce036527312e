"""The languages in `languages/*.toml`, and which of them a transcript is in."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

import attrs

from spkplug_names.text import MARKS, fold, tokens_of

# A language's frequent words and cues make up more than this share of anything said in it.
MIN_FAMILIAR_SHARE = 0.2
SAMPLED_TOKENS = 1500

Phrase = tuple[str, ...]


@lru_cache(1 << 16)
def cue_key(token: str) -> str:
    """Keeps the accents, since they tell Portuguese "é" (is) from "e" (and)."""
    return token.casefold().replace("'", "").replace("’", "").replace("-", "").rstrip(".") or token


def phrases_of(text: str) -> list[str]:
    """The items of a list in a language file."""
    return [" ".join(phrase.split()) for phrase in text.split(",")]


def _words(text: str) -> frozenset[str]:
    return frozenset(map(cue_key, text.split()))


@attrs.frozen(kw_only=True, slots=False, eq=False)
class Language:
    """One table of a language file. docs/naming.md explains the keys."""

    name: str
    needs_cast: bool = False
    unspaced: bool = False
    common: frozenset[str] = attrs.field(default="", converter=_words)
    articles: frozenset[str] = attrs.field(default="", converter=_words)
    determiners: frozenset[str] = attrs.field(default="", converter=_words)
    noun_endings: frozenset[str] = attrs.field(default="", converter=_words)
    cues: Mapping[str, str] = attrs.Factory(dict)
    categories: Mapping[str, str] = attrs.Factory(dict)
    frames: Mapping[str, str] = attrs.Factory(dict)

    @cached_property
    def glosses(self) -> dict[str, list[tuple[Phrase, list[str]]]]:
        """By its first word, each phrase with its English tokens, the longest phrase first."""
        exact = {
            tuple(map(cue_key, tokens_of(phrase))): tokens_of(english)
            for english, phrases in self.cues.items()
            for phrase in phrases_of(phrases)
        }
        unaccented = {tuple(map(fold, phrase)): english for phrase, english in exact.items()}
        glosses: dict[str, list[tuple[Phrase, list[str]]]] = {}
        for phrase, english in sorted((unaccented | exact).items(), key=lambda item: -len(item[0])):
            glosses.setdefault(phrase[0], []).append((phrase, english))
        return glosses

    @cached_property
    def openers(self) -> set[Phrase]:
        """The phrases marked with ^, which are cues only where they open a clause."""
        phrases = (
            phrase for each in self.cues.values() for phrase in phrases_of(each) if phrase.startswith("^")
        )
        return {tuple(map(form, tokens_of(phrase))) for phrase in phrases for form in (cue_key, fold)}

    @cached_property
    def familiar(self) -> frozenset[str]:
        """The words that show a text to be in this language."""
        return self.common | _words(" ".join(self.cues.values()).replace(",", " ").replace("^", ""))

    def share_of(self, words: Counter[str]) -> float:
        if self.unspaced:
            text = "".join(words.elements())
            return sum(len(word) * text.count(word) for word in self.familiar) / max(len(text), 1)
        return sum(words[word] for word in self.familiar & words.keys()) / max(words.total(), 1)


UNLISTED = Language(name="a language that has no cues", needs_cast=True)


@cache
def languages() -> dict[str, Language]:
    """By ISO 639-1 code, English first."""
    paths = sorted(
        Path(__file__).with_name("languages").glob("*.toml"), key=lambda path: (path.stem != "en", path)
    )
    tables = (tomllib.loads(path.read_text(encoding="utf-8")) for path in paths)
    return {code: Language(**table) for each in tables for code, table in each.items()}


def english() -> Language:
    return languages()["en"]


def language_called(code: str) -> Language | None:
    """Files say "pt", "pt-BR" or "portuguese"."""
    code = code.lower().replace("_", "-").partition("-")[0]
    return languages().get(code) or next(
        (each for each in languages().values() if each.name.lower() == code), None
    )


def language_of(lines: Iterable[Sequence[str]]) -> Language:
    """The language whose frequent words and cues cover most of the tokens. Names do not count."""
    tokens = [token for line in lines for token in (".", *line)]
    step = len(tokens) // SAMPLED_TOKENS + 1
    words = Counter(
        cue_key(token)
        for before, token in zip(tokens[::step], tokens[1::step], strict=False)
        if token not in MARKS and not token.isdigit() and (before in MARKS or not token.istitle())
    )
    best = max(languages().values(), key=lambda language: language.share_of(words))
    return best if best.share_of(words) >= MIN_FAMILIAR_SHARE else UNLISTED
