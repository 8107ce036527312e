"""A conversation, read once: its turns, speakers, mentions and names, as every feature sees them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise

import attrs
import numpy as np

from spkplug import Array, Conversation, Floats, Ints
from spkplug_names.finder import Mention
from spkplug_names.language import Language
from spkplug_names.lexical_cues import is_courtesy, lexical_cues_of
from spkplug_names.linking import Name, link_names
from spkplug_names.lists import name_lists
from spkplug_names.matching import agreeing, consonants, name_parts, parts_agree
from spkplug_names.patterns import Wording
from spkplug_names.reading import read
from spkplug_names.sounds import similarity
from spkplug_names.text import Turn
from spkplug_names.vocabulary import Vocabulary, Word


@attrs.frozen(slots=False, eq=False)
class Scene:
    """Speakers and names are referred to by their indexes in `speakers` and `names`.

    words      each turn's tokens, as the vocabulary describes them
    speakers   ids in order of first turn; None stands for all speech without a speaker
    voices     each turn's speaker
    language   None for the vocabulary's own; for any other, `turns` and `words` hold an English gloss
    """

    conversation: Conversation
    turns: list[Turn]
    words: list[list[Word]]
    speakers: list[str | None]
    voices: list[int]
    mentions: list[Mention]
    names: list[Name]
    language: Language | None = None

    @classmethod
    def read(
        cls, conversation: Conversation, vocabulary: Vocabulary, language: Language | None = None
    ) -> "Scene":
        """Text in a language that the model cannot read has no mentions."""
        language, turns, words, mentions = read(conversation, vocabulary, language)
        numbers: dict[str | None, int] = {}
        voices = [numbers.setdefault(turn.speaker, len(numbers)) for turn in turns]
        names = link_names(mentions, recognised=any(segment.words for segment in conversation.segments))
        return cls(conversation, turns, words, list(numbers), voices, mentions, names, language)

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.words, self.mentions)

    @cached_property
    def turns_by(self) -> list[list[int]]:
        """Each speaker's turns."""
        turns: list[list[int]] = [[] for _ in self.speakers]
        for turn, speaker in enumerate(self.voices):
            turns[speaker].append(turn)
        return turns

    @cached_property
    def lengths(self) -> Ints:
        """Each turn's number of tokens."""
        return np.array([len(line) for line in self.words], int)

    @cached_property
    def shares(self) -> Floats:
        """Each speaker's share of the tokens."""
        return np.bincount(self.voices, self.lengths) / max(1, int(self.lengths.sum()))

    @cached_property
    def name_of(self) -> Ints:
        """Each mention's name."""
        names = np.zeros(len(self.mentions), int)
        for number, name in enumerate(self.names):
            names[list(name.mentions)] = number
        return names

    @cached_property
    def person_of(self) -> Ints:
        """Each mention's name, or the likeliest longer name that it is short for."""
        longest = [name.longer[0] if name.longer else number for number, name in enumerate(self.names)]
        return np.array(longest, int)[self.name_of]

    @cached_property
    def turn_of(self) -> Ints:
        """Each mention's turn."""
        return np.array([mention.turn for mention in self.mentions], int)

    @cached_property
    def sayers(self) -> Ints:
        """Each mention's speaker."""
        return np.array(self.voices, int)[self.turn_of]

    @cached_property
    def addresses(self) -> Array:
        """Whether each mention has the form of a call to someone."""
        return np.array([self.wording.is_address(mention) for mention in self.mentions], bool)

    @cached_property
    def invitations(self) -> Array:
        """Whether each mention presents someone who is here."""
        return np.array([self.wording.is_invitation(mention) for mention in self.mentions], bool)

    @cached_property
    def claims(self) -> Array:
        """Whether each mention has the form of the speaker giving their own name."""
        wording = self.wording
        return np.array(
            [wording.is_self_introduction(each) or wording.is_sign_on(each) for each in self.mentions], bool
        )

    @cached_property
    def signs(self) -> Array:
        """[mentions, cues]: what the passage about each mention shows, by `LexicalCue`."""
        return lexical_cues_of(self.words, self.mentions)

    @cached_property
    def courtesies(self) -> Array:
        """Whether each turn opens with a greeting or thanks."""
        return np.array([is_courtesy(line) for line in self.words], bool)

    @cached_property
    def shorter(self) -> list[list[int]]:
        """For each name, those that may be short for it."""
        shorter: list[list[int]] = [[] for _ in self.names]
        for number, name in enumerate(self.names):
            for longer in name.longer:
                shorter[longer].append(number)
        return shorter

    @cached_property
    def _nearby(self) -> dict[tuple[int, int], list[tuple[Mention, int]]]:
        nearby: dict[tuple[int, int], list[tuple[Mention, int]]] = {}
        for mention, name in zip(self.mentions, self.name_of.tolist(), strict=True):
            for offset in (-1, 0, 1):
                if 0 <= mention.turn + offset < len(self.turns):
                    nearby.setdefault((self.voices[mention.turn + offset], name), []).append(
                        (mention, offset)
                    )
        return nearby

    def adjacent_pairs(self) -> list[tuple[int, int]]:
        """The paper's S(c): each speaker with each name said in or beside one of their turns."""
        return sorted(self._nearby)

    def mentions_near(self, speaker: int, name: int) -> list[tuple[Mention, int]]:
        """Each with whether the speaker has the previous turn (-1), that turn (0) or the next (1)."""
        return self._nearby.get((speaker, name), [])

    @cached_property
    def female_names(self) -> list[bool | None]:
        """For each name, what a title or the first name suggests."""
        return [self._is_female(name) for name in range(len(self.names))]

    def _is_female(self, name: int) -> bool | None:
        said = [self.mentions[number] for number in self.names[name].mentions]
        titles = {mention.female_title for mention in said} - {None}
        if titles:
            return titles.pop() if len(titles) == 1 else None
        if not self.names[name].is_full and any(mention.title for mention in said):
            return None
        return name_lists().is_female(self.names[name].parts[0])

    @cached_property
    def exchanges(self) -> Counter[tuple[int, int]]:
        """How often one of two speakers follows the other, under both orders of the two."""
        return Counter(chain(pairwise(self.voices), pairwise(reversed(self.voices))))

    @cached_property
    def known_bearers(self) -> dict[int, list[int]]:
        """By name, the speakers who are already known to bear it."""
        speakers: dict[int, list[int]] = {}
        for speaker, names in enumerate(self.bearers(self.conversation.known)):
            for name in names:
                speakers.setdefault(name, []).append(speaker)
        return speakers

    @cached_property
    def known_voices(self) -> list[list[str]]:
        """For each name, the names in `Conversation.voice_scores` that agree with it."""
        voices: list[list[str]] = [[] for _ in self.names]
        for voice in dict.fromkeys(chain(*self.conversation.voice_scores.values())):
            for name in self.names_like(voice):
                voices[name].append(voice)
        return voices

    def in_cast(self, name: int) -> list[str]:
        """The members of the cast whom the name may stand for."""
        return self._members[name]

    @cached_property
    def listed(self) -> Array:
        """Whether each name stands for someone in the cast."""
        return np.array([bool(members) for members in self._members], bool)

    @cached_property
    def _members(self) -> list[list[str]]:
        cast = self.conversation.cast
        matched = (
            sorted({self.mentions[at].member or "" for at in name.mentions} - {""}) for name in self.names
        )
        return [
            members or agreeing(name.parts, cast) or _one_word_of(name.parts, cast)
            for name, members in zip(self.names, matched, strict=True)
        ]

    def bearers(self, names: Mapping[str, str]) -> list[list[int]]:
        """For each speaker, the names here that agree with the one that `names` gives their id."""
        return [self.names_like(names.get(speaker or "", "")) for speaker in self.speakers]

    def names_like(self, written: str) -> list[int]:
        parts = name_parts(written)
        alike = {name for part in parts for name in self._by_sound.get(consonants(part), ())}
        return [name for name in sorted(alike) if parts_agree(self.names[name].parts, parts)]

    @cached_property
    def _by_sound(self) -> dict[str, list[int]]:
        by_sound: dict[str, list[int]] = {}
        for number, name in enumerate(self.names):
            for part in name.parts:
                by_sound.setdefault(consonants(part), []).append(number)
        return by_sound


def _one_word_of(parts: tuple[str, ...], cast: Sequence[str]) -> list[str]:
    """A cast may give one word of a name that is said in full, and spell it otherwise: Li for "Yang Lee"."""
    return [
        member
        for member in cast
        if len(parts) > 1
        and len(own := name_parts(member)) == 1
        and 1 in (similarity(own[0], parts[0]), similarity(own[0], parts[-1]))
    ]
