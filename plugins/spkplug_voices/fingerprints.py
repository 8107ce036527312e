"""Recognise a recording again: exactly by its content, or by its wording after its transcript is edited."""

import hashlib
import re
from collections.abc import Iterable
from itertools import pairwise
from zlib import crc32

from spkplug import Result
from spkplug_media.recorded import MICROPHONES

SAMPLED = 20  # Word pairs from each side of the conversation.
# The shares of those pairs that an edit leaves. Another call repeats the agent's script, but not the caller.
OWN_KEPT, OTHERS_KEPT = 0.7, 0.5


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
    """Hashes of some word pairs that this speaker says outside `quote`, and of some that the others say."""
    own = _pair_hashes(each.text.replace(quote, "") for each in result.segments if each.speaker == id)
    others = _pair_hashes(each.text for each in result.segments if each.speaker != id)
    return "pairs:" + "/".join("".join(_sample(side)) for side in (own, others))


def keeps_wording(result: Result, wording: str) -> bool:
    """Whether most of the pairs in a `wording_of` are still said, on both sides."""
    said = _pair_hashes(each.text for each in result.segments)
    sides = [re.findall(r"\w{6}", side) for side in wording.removeprefix("pairs:").split("/")]
    return any(sides) and all(
        len(said.intersection(side)) >= share * len(side)
        for side, share in zip(sides, (OWN_KEPT, OTHERS_KEPT), strict=False)
    )


def _pair_hashes(texts: Iterable[str]) -> set[str]:
    pairs = (pair for text in texts for pair in pairwise(re.findall(r"\w+", text.casefold())))
    return {f"{crc32(' '.join(pair).encode()) >> 8:06x}" for pair in pairs}


def _sample(hashes: set[str]) -> list[str]:
    return sorted(hashes)[:SAMPLED]
