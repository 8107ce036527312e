"""The Podcasting 2.0 transcript in JSON."""

from pathlib import Path

from spkplug import Document, Format, Result, Segment
from spkplug_formats.assembly import assemble, spans
from spkplug_formats.native import dump_rows
from spkplug_formats.values import label, one_line, seconds, tables, time_unit, top


class Podcast(Format):
    """Podcasting 2.0 JSON, for the `podcast:transcript` tag of a feed."""

    name = "podcast"
    suffixes = (".podcast.json", ".json")

    def recognizes(self, document: Document) -> bool:
        items = top(document, "segments")
        return isinstance(items, list) and any(
            isinstance(item, dict) and "body" in item for item in items[:20]
        )

    def read(self, document: Document) -> Result:
        segments, speaker = [], None
        items = tables(top(document, "segments"))
        unit = time_unit((item.get("startTime"), item.get("endTime"), item.get("body")) for item in items)
        for item in items:
            # Some hosts give the speaker only when it changes.
            speaker = label(item["speaker"]) if "speaker" in item else speaker
            start, end = seconds(item.get("startTime"), unit), seconds(item.get("endTime"), unit)
            segments.append(Segment(start, end, speaker, one_line(item.get("body"))))
        return assemble(document.recording, segments)

    def write(self, result: Result, destination: Path | None = None) -> str:
        labels = result.labels()
        rows = []
        for start, end, segment in spans(result, self.name):
            # An empty name keeps readers from carrying on with the last one.
            who = {"speaker": labels.get(segment.speaker or "", "")} if labels else {}
            rows.append(who | {"startTime": round(start, 3), "endTime": round(end, 3), "body": segment.text})
        return dump_rows({"version": "1.0.0", "segments": rows})
