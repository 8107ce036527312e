"""Give untimed text the times of the recognised words that match it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import attrs
import numpy as np
from rapidfuzz.distance import Levenshtein

from spkplug import Array, Floats, Result, Seconds, Segment, Word
from spkplug.spans import true_runs
from spkplug_align.assign import Aligned
from spkplug_align.dialogue import UNSPACED, ends_sentence, without_sounds
from spkplug_align.unspoken import as_unspoken, is_unspoken, with_headings_apart

# So many words in a row that are the same on both sides make an anchor, which chance seldom does.
ANCHOR = 3
# With less than this share of its words in anchors, the text is of another recording.
LEAST_ANCHORED = 0.25
# So many words in a row that the other side lacks are a passage, and not a mishearing.
PASSAGE = 15
# A passage whose letters are less alike than this has other words. Unrelated English gives about 0.25.
LEAST_SIMILARITY = 0.4
# Where both sides have more words than this without an anchor, they have nothing in common.
LONGEST_GAP = 200
# In letter edits, the cost of putting a passage inside a sentence.
MID_SENTENCE = 4
# The most time that a word gets when the recogniser missed it.
MISSED_WORD: Seconds = 0.4
# Letters of one word that match further apart than this match by chance.
LONGEST_WORD: Seconds = 2.0


@attrs.frozen
class _Token:
    """`key` is what is compared, and is empty if nothing is said. `closes` marks the end of a sentence."""

    text: str
    segment: int
    key: str
    closes: bool


@attrs.frozen(eq=False)
class _Match:
    """`times` [tokens, 2] is NaN where one was not heard. The counts are of words in one side's passages."""

    tokens: list[_Token]
    times: Floats
    unsaid: int
    unwritten: int


def align_text(transcript: Result, words: Sequence[Word]) -> Aligned:
    """The transcript with times for its segments and words; its speakers and wording stay.

    Text that is not in the audio gets no length. If little of it is, the transcript stays untimed.
    """
    heard, heard_times = _recognised(words)
    if not (match := _matched(transcript, heard, heard_times)):
        notice = "The text does not fit the speech, so it gets no times. Is it from another recording?"
        return Aligned(transcript, (notice,))
    # Headings have taken the time of other words, so the rest is matched again without them.
    marked = with_headings_apart(transcript, set(_unheard(match, heard, heard_times)))
    if marked != transcript and (again := _matched(marked, heard, heard_times)):
        transcript, match = marked, again
    segments = _timed_segments(transcript.segments, match.tokens, match.times)
    notices = _notices(match, [each.text for each in transcript.segments if is_unspoken(each)], len(heard))
    return Aligned(attrs.evolve(transcript, segments=segments), tuple(notices))


def _matched(transcript: Result, heard: Sequence[str], heard_times: Floats) -> _Match | None:
    tokens = [token for at, segment in enumerate(transcript.segments) for token in _tokens(segment, at)]
    spoken = [token for token in tokens if token.key]
    keys = [token.key for token in spoken]
    runs = anchors(keys, heard)
    if not runs or sum(size for *_, size in runs) < LEAST_ANCHORED * min(len(spoken), len(heard)):
        return None
    times = np.full((len(spoken), 2), np.nan)
    unsaid = unwritten = 0
    for (a, b, size), (next_a, next_b, _) in pairwise([(0, 0, 0), *runs, (len(spoken), len(heard), 0)]):
        times[a : a + size] = heard_times[b : b + size]
        ours, theirs = slice(a + size, next_a), slice(b + size, next_b)
        breaks = [a + size == 0 or spoken[a + size - 1].closes, *(token.closes for token in spoken[ours])]
        times[ours] = _between_anchors(keys[ours], breaks, heard[theirs], heard_times[theirs])
        if (missed := int(np.isnan(times[ours, 0]).sum())) >= PASSAGE:
            unsaid += missed
        if (extra := (next_b - b) - (next_a - a - missed)) >= PASSAGE:
            unwritten += extra
    every = np.full((len(tokens), 2), np.nan)
    every[[bool(token.key) for token in tokens]] = times
    return _Match(tokens, every, unsaid, unwritten)


def _unheard(match: _Match, heard: Sequence[str], heard_times: Floats) -> Iterator[int]:
    """The short lines that are unlike what is said at their time. Longer ones count as passages."""
    middles = heard_times.mean(axis=1)
    spoken = (at for at, token in enumerate(match.tokens) if token.key)
    for line, run in groupby(spoken, lambda at: match.tokens[at].segment):
        times = match.times[own := list(run)]
        first, last = middles.searchsorted([np.fmin.reduce(times[:, 0]), np.fmax.reduce(times[:, 1])])
        written, said = "".join(match.tokens[at].key for at in own), "".join(heard[first:last])
        if len(own) < PASSAGE and Levenshtein.normalized_similarity(written, said) < LEAST_SIMILARITY:
            yield line


def _split(text: str) -> Iterator[re.Match[str]]:
    """Words with their punctuation. In scripts without spaces, each character is a word."""
    return re.finditer(r"\S+" if text.isascii() else rf"[^\w\s]*[{UNSPACED}][^\w\s]*|[^\s{UNSPACED}]+", text)


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def _tokens(line: Segment, segment: int) -> list[_Token]:
    said, matches = "" if is_unspoken(line) else without_sounds(line.text), list(_split(line.text))
    return [
        _Token(
            each[0], segment, _key(said[slice(*each.span())]), each is matches[-1] or ends_sentence(each[0])
        )
        for each in matches
    ]


def _recognised(words: Sequence[Word]) -> tuple[list[str], Floats]:
    """The keys of the recognised words, split as the text is, and their times."""
    keys, times = [], []
    for word in words:
        if word.start is not None and word.end is not None:
            parts = [key for part in _split(word.text) if (key := _key(part[0]))]
            step = (word.end - word.start) / max(len(parts), 1)
            keys += parts
            times += [(word.start + at * step, word.start + (at + 1) * step) for at in range(len(parts))]
    return keys, np.array(times).reshape(-1, 2)


def anchors(ours: Sequence[str], theirs: Sequence[str]) -> list[tuple[int, int, int]]:
    """The start on each side, and the length, of each run of equal words in the cheapest alignment."""
    # With a hint, it searches a band round the diagonal that is only as wide as the texts differ.
    blocks = Levenshtein.editops(ours, theirs, score_hint=64).as_matching_blocks()
    return [(each.a, each.b, each.size) for each in blocks if each.size >= min(ANCHOR, len(ours)) > 0]


def _between_anchors(
    keys: Sequence[str], breaks: Sequence[bool], heard: Sequence[str], times: Floats
) -> Floats:
    """[keys, 2], with NaN for words that were not heard. `breaks` marks the first word of each sentence.

    Where one side has a passage more, the words that they share cling to the anchor before or after it.
    """
    found, shared = np.full((len(keys), 2), np.nan), min(len(keys), len(heard))
    if not 0 < shared <= LONGEST_GAP:
        return found
    if max(len(keys), len(heard)) - shared < PASSAGE / 2:
        return _by_letters(keys, heard, times)

    def sides(head: int) -> list[tuple[slice, slice]]:
        tail = shared - head
        return [(slice(head), slice(head)), (slice(len(keys) - tail, None), slice(len(heard) - tail, None))]

    def cost(head: int) -> float:
        edits = sum(Levenshtein.distance("".join(keys[a]), "".join(heard[b])) for a, b in sides(head))
        return edits + MID_SENTENCE * (not breaks[head])

    for ours, theirs in sides(min(range(shared + 1), key=cost)):
        found[ours] = _by_letters(keys[ours], heard[theirs], times[theirs])
    return found


def _by_letters(keys: Sequence[str], heard: Sequence[str], times: Floats) -> Floats:
    """Each word takes the time of the letters that it aligns with, so it may be misheard, split or joined."""
    found = np.full((len(keys), 2), np.nan)
    ours, theirs = "".join(keys), "".join(heard)
    if not keys or (
        len(keys) >= PASSAGE and Levenshtein.normalized_similarity(ours, theirs) < LEAST_SIMILARITY
    ):
        return found
    edges = [np.linspace(a, b, len(key) + 1) for key, (a, b) in zip(heard, times, strict=True)]
    letters = np.concatenate([np.stack([each[:-1], each[1:]], axis=1) for each in edges])
    aligned = np.full((len(ours), 2), np.nan)
    for step in Levenshtein.opcodes(ours, theirs):
        if step.tag in ("equal", "replace"):
            aligned[step.src_start : step.src_end] = letters[step.dest_start : step.dest_end]
    for at, own in enumerate(np.split(aligned, np.cumsum([len(key) for key in keys])[:-1])):
        if len(own := own[~np.isnan(own[:, 0])]):
            own = own[np.abs(own[:, 0] - own[len(own) // 2, 0]) <= LONGEST_WORD / 2]
            found[at] = own[0, 0], own[-1, 1]
    return found


def _filled(times: Floats, tokens: Sequence[_Token]) -> tuple[Floats, Array]:
    """Words that were not heard share the pause that they fall in, next to the rest of their sentence.

    A whole passage gets no time, and the second array is true for its words.
    """
    cut = np.zeros(len(tokens), bool)
    for first, last in true_runs(np.isnan(times[:, 0])).tolist():
        lengths = MISSED_WORD * np.array([bool(token.key) for token in tokens[first:last]])
        cut[first:last] = np.count_nonzero(lengths) >= PASSAGE
        lengths *= ~cut[first:last]
        start = times[first - 1, 1] if first else max(times[last, 0] - lengths.sum(), 0)
        end = max(start, times[last, 0]) if last < len(times) else start + lengths.sum()
        lengths *= min(1, (end - start) / max(lengths.sum(), 1e-9))
        ends = start + np.cumsum(lengths)
        closed = max((at + 1 for at in range(last - first) if tokens[first + at].closes), default=0)
        ends[closed:] += end - ends[-1] if first and (closed or tokens[first - 1].closes) else 0
        times[first:last] = np.stack([ends - lengths, ends], axis=1)
    return np.maximum.accumulate(times.ravel()).reshape(-1, 2).round(3), cut


def _timed_segments(
    segments: Sequence[Segment], tokens: Sequence[_Token], times: Floats
) -> tuple[Segment, ...]:
    words: list[list[Word]] = [[] for _ in segments]
    filled, cut = _filled(times.copy(), tokens)
    for token, (start, end) in zip(tokens, filled.tolist(), strict=True):
        words[token.segment].append(Word(token.text, start, end, segments[token.segment].speaker))
    timed: list[Segment] = []
    said = {token.segment for token, is_cut in zip(tokens, cut, strict=True) if not is_cut}
    for at, (segment, own) in enumerate(zip(segments, words, strict=True)):
        now = timed[-1].end if timed else 0.0
        start, end = (own[0].start, own[-1].end) if own else (now, now)
        line = attrs.evolve(segment, start=start, end=end, words=tuple(own))
        timed.append(as_unspoken(line) if own and at not in said else line)
    return tuple(timed)


def _notices(match: _Match, headings: Sequence[str], heard: int) -> Iterator[str]:
    if headings:
        yield (
            f'Nobody says {len(headings)} of the text\'s lines, such as "{headings[0][:40]}". '
            "They stay in the result, but get no subtitle."
        )
    if match.unsaid:
        written = sum(bool(token.key) for token in match.tokens)
        yield (
            f"The text has passages that are not in the recording, about {match.unsaid} of its {written} "
            "words. They get no length and no subtitle. Is it from another cut?"
        )
    if match.unwritten:
        yield (
            f"The recording has speech that is not in the text, about {match.unwritten} of its {heard} "
            "words. The result leaves that speech out."
        )
