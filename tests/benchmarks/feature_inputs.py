"""Inputs of any size for features.py, made from real transcripts and voices."""

import gzip
import json
import shutil
import sys
from itertools import cycle, islice
from pathlib import Path

from spkplug import SAMPLE_RATE, Audio, Result, Segment, Speaker, Word
from spkplug_media.clips import wav_bytes

sys.path.insert(0, str(Path(__file__).parents[2] / "examples/recipes"))
from simulate_acoustics import sped

WORD_SECONDS = 0.36  # 10,000 words an hour.
CUE_WORDS, SPEAKERS, CLIP_SECONDS = 12, 50, 6


def shows(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def talk(source, hours, named=False):
    """The shows of `source` one after another, with made-up word times, and ids or their true names."""
    segments, ids, now = [], {}, 0.0
    for show, turn in cycle((each["id"], said) for each in source for said in each["turns"]):
        id = f"SPEAKER_{ids.setdefault((show, turn['cluster']), len(ids) % SPEAKERS):02}"
        texts = turn["text"].split()
        for at in range(0, len(texts), CUE_WORDS):
            part = texts[at : at + CUE_WORDS]
            edges = [round(now + n * WORD_SECONDS, 2) for n in range(len(part) + 1)]
            words = tuple(Word(text, edges[n], edges[n + 1], id) for n, text in enumerate(part))
            segments.append(Segment(edges[0], now := edges[-1], id, " ".join(part), words=words))
        if now >= 3600 * hours:
            break
    used = enumerate(dict.fromkeys(segment.speaker for segment in segments))
    names = ((id, f"Ada {'ABCDEFGHIJ'[n % 10]}{'aeiou'[n // 10]}nson") for n, id in used)
    speakers = (Speaker(id, name, 1.0, "transcript") if named else Speaker(id) for id, name in names)
    return Result("talk", tuple(segments), tuple(speakers))


def crowd(source, count):
    """A transcript in which each of `count` speakers has two turns, of at most 40 words."""
    turns = cycle(" ".join(said["text"].split()[:40]) for show in source for said in show["turns"])
    ids = [f"SPEAKER_{number:04}" for number in range(count)]
    order = [ids[at] for first in range(0, count - 1, 2) for at in (first, first + 1) * 2]
    segments = tuple(Segment(15.0 * at, 15.0 * at + 14, id, next(turns)) for at, id in enumerate(order))
    return Result("crowd", segments, tuple(map(Speaker, ids)))


def transcripts(source, count, folder, named=False):
    """A folder of `count` shows as untimed text, with cluster ids or true names."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, show in enumerate(islice(cycle(source), count)):
        turns = [
            {"speaker": (named and t["speaker"]) or t["cluster"], "text": t["text"]} for t in show["turns"]
        ]
        (folder / f"show{number}.json").write_text(json.dumps({"segments": turns}))
    return folder


def clips(material, count, folder):
    """Short files of as many people: the material's, then the same sped up."""
    if not folder.exists():
        people = sorted((material / "voices").iterdir())
        folder.mkdir(parents=True)
        for number, person in enumerate(islice(cycle(people), count)):
            samples = Audio(min(person.iterdir())).samples()[: CLIP_SECONDS * SAMPLE_RATE]
            samples = sped(samples, 1.2) if number >= len(people) else samples
            (folder / f"voice {number:03}.wav").write_bytes(wav_bytes(samples.clip(-1, 1)))
    return folder


def copied(paths, folder):
    """Writable, whatever the originals are."""
    shutil.rmtree(folder, ignore_errors=True)
    for path, place in paths.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / place)
    return folder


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
