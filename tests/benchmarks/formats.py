"""Time each reader and writer on one hour and on ten hours of talk, in CPU seconds.

python tests/benchmarks/formats.py TRANSCRIPT

The transcript, which needs word times and speakers, is repeated until it is long enough.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import attrs

import spkplug
from spkplug import Result

FORMATS = spkplug.default_registry().formats
WORDS_PER_HOUR = 10_000


def repeated(source, hours):
    words = sum(len(segment.words) for segment in source.segments)
    length = source.segments[-1].end

    def moved(item, by):
        return item if item.start is None else attrs.evolve(item, start=item.start + by, end=item.end + by)

    segments = [
        attrs.evolve(moved(segment, n * length), words=tuple(moved(w, n * length) for w in segment.words))
        for n in range(round(hours * WORDS_PER_HOUR / words))
        for segment in source.segments
    ]
    speakers = tuple(
        attrs.evolve(s, name=f"Person {'ABCDEFGH'[n % 8]}son") for n, s in enumerate(source.speakers)
    )
    return Result("talk", tuple(segments), speakers)


def foreign_files(talk):
    """The talk in each format that spkplug reads and does not write."""
    turns = [s for s in talk.segments if s.speaker]

    def words(segment, text, start="start", end="end", scale=1):
        return [
            {
                text: w.text,
                start: round(w.start * scale, 3),
                end: round(w.end * scale, 3),
                "speaker": w.speaker,
            }
            for w in segment.words
            if w.start is not None
        ]

    whisper = [{"start": s.start, "end": s.end, "text": s.text, "words": words(s, "word")} for s in turns]
    yield "whisper", json.dumps({"segments": whisper})
    in_ms = [{"words": [w | {"end": round(w["end"])} for w in words(s, "text", scale=1000)]} for s in turns]
    yield "assemblyai", json.dumps({"utterances": in_ms})
    flat = [word for s in turns for word in words(s, "word")]
    yield "deepgram", json.dumps({"results": {"channels": [{"alternatives": [{"words": flat}]}]}})
    items = [w | {"alternatives": [{"content": w["word"]}]} for w in flat]
    yield "aws", json.dumps({"results": {"items": items}})
    monologues = [{"speaker": s.speaker, "elements": words(s, "value", "ts", "end_ts")} for s in turns]
    yield "rev", json.dumps({"monologues": monologues})
    yield "stm", "".join(f"talk 1 {s.speaker} {s.start:.3f} {s.end:.3f} {s.text}\n" for s in turns)
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="{edge}{n}" TIME_VALUE="{round(1000 * at)}"/>'
        for n, s in enumerate(turns)
        for edge, at in (("a", s.start), ("b", s.end))
    )
    notes = "".join(
        f'<ALIGNABLE_ANNOTATION TIME_SLOT_REF1="a{n}" TIME_SLOT_REF2="b{n}">'
        f"<ANNOTATION_VALUE>{s.text.replace('&', '&amp;')}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>"
        for n, s in enumerate(turns)
    )
    yield "elan", f'<ANNOTATION_DOCUMENT>{slots}<TIER TIER_ID="Ada">{notes}</TIER></ANNOTATION_DOCUMENT>'


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def measure(talk, folder):
    costs, files = {}, dict(foreign_files(talk))
    for name, cls in FORMATS.items():
        if cls.can_read() and cls.can_write():
            files[name], costs[name, "write"] = timed(cls().write, talk)
    for name, text in files.items():
        path = folder / f"talk{FORMATS[name].suffixes[0]}"
        path.write_text(text, encoding="utf-8")
        found, costs[name, "read"] = timed(spkplug.probe, path)
        assert found.format == name and found.result.segments, found.problem
    bare = [attrs.evolve(segment, speaker=None) for segment in talk.segments]
    costs["assign_speakers", "read"] = timed(spkplug.assign_speakers, Result("talk", tuple(bare)), talk)[1]
    costs["speaker_spans", "read"] = timed(spkplug.speaker_spans, talk, talk)[1]
    return costs


def main():
    source = spkplug.read(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        _, *runs = (measure(repeated(source, hours), Path(folder)) for hours in (0.1, 1, 10))
    print("| Format | Read 1 h | Read 10 h | Write 1 h | Write 10 h |\n|---|---|---|---|---|")
    for name in sorted({name for name, _ in runs[0]}):
        cells = (run.get((name, job)) for job in ("read", "write") for run in runs)
        print(f"| `{name}` |", *("|" if cell is None else f"{cell:.3f} |" for cell in cells))


if __name__ == "__main__":
    main()
