"""ELAN's annotation files."""

import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import unquote

from spkplug import Document, Format, Result, Seconds, name_key
from spkplug_formats.assembly import assemble
from spkplug_formats.tiers import Tier, segments_in
from spkplug_formats.values import label, one_line, seconds

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


class Elan(Format):
    """ELAN's .eaf, with a tier for each speaker."""

    name = "elan"
    suffixes = (".eaf",)

    def recognizes(self, document: Document) -> bool:
        return True

    def read(self, document: Document) -> Result:
        from xml.etree import ElementTree

        if "<!ENTITY" in document.text:
            raise document.error("declares XML entities, which ELAN never does. Save it again from ELAN.")
        try:
            root = ElementTree.fromstring(document.text.lstrip())
        except ElementTree.ParseError as error:
            raise document.error(f"not valid XML ({error}). Save it again from ELAN.") from error
        if root.tag != "ANNOTATION_DOCUMENT":
            raise document.error("is XML, but not ELAN's. Export it as an .eaf file.")
        times = _times(root, _origin(root, document.recording))
        # Field linguists number utterances on a `ref` tier, and write the words on its first dependent one.
        dependent: dict[str | None, str] = {}
        for item in root.iter("REF_ANNOTATION"):
            dependent.setdefault(item.get("ANNOTATION_REF"), _value(item))
        tiers = []
        for tier in root.findall("TIER"):
            if tier.get("PARENT_REF"):
                continue
            name, references = re.subn(r"^ref\b", "tx", one_line(tier.get("TIER_ID")))
            intervals = []
            for item in tier.iter("ALIGNABLE_ANNOTATION"):
                start, end = times.get(item.get("TIME_SLOT_REF1")), times.get(item.get("TIME_SLOT_REF2"))
                if start is None or end is None:
                    raise ValueError(f"the annotation {item.get('ANNOTATION_ID')} has no time slot.")
                text = dependent.get(item.get("ANNOTATION_ID"), "") if references else _value(item)
                intervals.append((start, end, text))
            if not any(text for *_, text in intervals):  # Segmented, and not yet transcribed.
                intervals = [(start, end, "speech") for start, end, _ in intervals]
            tiers.append(Tier(name, intervals, label(tier.get("PARTICIPANT"))))
        return assemble(document.recording, segments_in(tiers))


def _value(item: "Element") -> str:
    return one_line(item.findtext("ANNOTATION_VALUE"))


def _origin(root: "Element", recording: str) -> Seconds:
    """Where ELAN's clock starts in the media: in the file named like the recording, or else in the first."""
    media = sorted(
        root.iter("MEDIA_DESCRIPTOR"),
        key=lambda item: (
            name_key(PurePosixPath(unquote(item.get("MEDIA_URL", ""))).stem) != name_key(recording)
        ),
    )
    return (seconds(media[0].get("TIME_ORIGIN"), 0.001) if media else None) or 0.0


def _times(root: "Element", origin: Seconds) -> dict[str | None, Seconds]:
    """Slots are listed in order of time, so one without a value takes that of the one before."""
    times, now = {}, origin
    for slot in root.iter("TIME_SLOT"):
        time = seconds(slot.get("TIME_VALUE"), 0.001)
        times[slot.get("TIME_SLOT_ID")] = now = now if time is None else round(origin + time, 6)
    return times
