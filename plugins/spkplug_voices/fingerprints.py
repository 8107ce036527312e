"""Recognise a recording again: exactly by its content, or by its wording after its transcript is edited."""

import hashlib
import re
from collections.abc import Iterable
from itertools import pairwise
from zlib import crc32

from spkplug import Result
from spkplug_media.recorded import MICROPHONES

SAMPLED, NAMES_SAMPLED = (
    20,
    8,
)  # Word pairs from each side of the conversation, and names that the speaker says.
# The shares of those pairs that an edit leaves. Another call repeats the agent's script, but not the caller.
OWN_KEPT, OTHERS_KEPT, NEARLY_ALL = 0.7, 0.5, 0.8
_NAME_INITIALS = re.compile(r"(?<=[\w,] )\w\w")  # Two letters, so that a name's spelling may be mended.


def content_of(result: Result) -> str:
    """From the media's hash, or else from the words. The prefix keeps a spreadsheet from seeing a number."""
    if len(microphones := result.extra.get(MICROPHONES, ())) > 1:  # Not the same as its first file alone.
        hashes = " ".join(sorted(str(each.get("hash")) for each in microphones))
        return f"media:{hashlib.sha256(hashes.encode()).hexdigest()[:16]}"
    if result.media:
        return f"media:{result.media.hash[:16]}"
    words = " ".join(word for segment in result.segments for word in segment.text.split())
    return f"text:{hashlib.sha256(words.encode(errors='replace')).hexdigest()[:16]}"


def wording_of(result: Result, id: str, quote: str) -> str:
    """Hashes of word pairs that this speaker says outside `quote`, of the others' pairs, and of names."""
    own = [each.text for each in result.segments if each.speaker == id]
    others = [each.text for each in result.segments if each.speaker != id]
    pairs = [_pair_hashes(text.replace(quote, "") for text in own), _pair_hashes(others)]
    parts = [*(sorted(each)[:SAMPLED] for each in pairs), _name_hashes(own)[:NAMES_SAMPLED]]
    return "pairs:" + "/".join(map("".join, parts))


def keeps_wording(result: Result, wording: str) -> bool:
    """Whether this is an edited copy of the transcript that `wording` is from.

    Two short calls may differ in little but the agent's name, so the names must stay too, unless the
    other side says much, and nearly all of it is the same.
    """
    texts = [each.text for each in result.segments]
    own, others, names, *_ = (
        re.findall(r"\w{6}", part) for part in f"{wording}//".removeprefix("pairs:").split("/")
    )
    said = _pair_hashes(texts)
    own_kept, others_kept = len(said.intersection(own)), len(said.intersection(others))
    if not (own or others) or own_kept < OWN_KEPT * len(own) or others_kept < OTHERS_KEPT * len(others):
        return False
    return others_kept >= NEARLY_ALL * SAMPLED or set(names) <= set(_name_hashes(texts))


def _pair_hashes(texts: Iterable[str]) -> set[str]:
    """A line of one word counts as a pair too."""
    lines = (re.findall(r"\w+", text.casefold()) for text in texts)
    return {_hash(" ".join(pair)) for words in lines for pair in pairwise(words + [""] * (len(words) == 1))}


def _name_hashes(texts: Iterable[str]) -> list[str]:
    """Of the words that have a capital in mid-sentence, in order."""
    initials = (found for text in texts for found in _NAME_INITIALS.findall(text) if found[0].isupper())
    return list(dict.fromkeys(_hash(each.casefold()) for each in initials))


def _hash(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')) >> 8:06x}"
