"""Small transcripts for tests, built in memory."""

import json
import tempfile
from pathlib import Path

import attrs

import spkplug
from spkplug import Result, Segment, Speaker


def parse(text, suffix):
    if isinstance(text, bytes):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, f"show{suffix}")).write_bytes(text)
            return spkplug.read(path)
    return spkplug.read_text(text if isinstance(text, str) else json.dumps(text), suffix, "show")


def write(result, name, **options):
    return spkplug.default_registry().create(spkplug.Format, name, options).write(result)


def said(result):
    labels = result.labels()
    return [(labels.get(segment.speaker), segment.text) for segment in result.segments]


def times(result):
    return [(segment.start, segment.end) for segment in result.segments]


def srt(*texts):
    """Cues of two seconds, back to back."""
    stamps = [f"00:{at // 30:02d}:{2 * at % 60:02d},000" for at in range(len(texts) + 1)]
    return "".join(f"{n + 1}\n{stamps[n]} --> {stamps[n + 1]}\n{text}\n\n" for n, text in enumerate(texts))


def result(*turns, **names):
    """From (start, end, id, text) tuples, the last optional. `names` goes by id."""
    segments = tuple(Segment(*turn) for turn in turns)
    ids = dict.fromkeys(segment.speaker for segment in segments if segment.speaker)
    return Result("show", segments, tuple(Speaker(id, names.get(id)) for id in ids))


def named(result, names):
    speakers = tuple(attrs.evolve(s, name=names.get(s.id, s.name)) for s in result.speakers)
    return attrs.evolve(result, speakers=speakers)
