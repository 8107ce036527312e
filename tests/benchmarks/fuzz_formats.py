"""Fuzz every reader, and write what it reads in every format. Needs `pip install atheris`.

python tests/benchmarks/fuzz_formats.py SAMPLES [libFuzzer's options, such as -max_total_time=120]

SAMPLES is a folder of transcripts, whose beginnings are the first inputs.
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["spkplug_formats"]):
    import spkplug
    import spkplug_formats

FORMATS = [cls() for cls in spkplug_formats.spkplug_formats()]
SUFFIXES = sorted({format.suffixes[-1] for format in FORMATS})
WRITERS = [format for format in FORMATS if format.can_write()]
SEED_BYTES = 1200


def check(data):
    suffix = SUFFIXES[data[0] % len(SUFFIXES)] if data else ".txt"
    try:
        result = spkplug.read_text(data[1:].decode(errors="replace"), suffix, "fuzz")
    except spkplug.InputError:
        return
    labels = result.labels()
    for segment in result.segments:
        assert segment.start is None or segment.end is None or 0 <= segment.start <= segment.end
        assert all(part.speaker in (None, *labels) for part in (segment, *segment.words))
    writer = WRITERS[len(data) % len(WRITERS)]
    try:
        written = writer.write(result).encode().decode()
    except spkplug.OutputError:
        return
    if written.strip():
        spkplug.read_text(written, writer.suffixes[0], "fuzz")


def shortened(value):
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items() if item}
    if isinstance(value, list):
        return [shortened(item) for item in value[:2]]
    return value[:30] if isinstance(value, str) else value


def seeds(samples):
    for path in sorted(samples.rglob("*")):
        found = spkplug.probe(path)
        if found.result is None:
            continue
        suffix = spkplug.default_registry().of_kind("format")[found.format].suffixes[-1]
        text = path.read_text(encoding="utf-8")
        yield suffix, json.dumps(shortened(json.loads(text))) if suffix == ".json" else text[: 3 * SEED_BYTES]
        short = spkplug.Result(
            "fuzz", found.result.segments[:2], found.result.speakers, extra=found.result.extra
        )
        for writer in WRITERS if short.turns() else ():
            yield writer.suffixes[-1], writer.write(short)[:SEED_BYTES]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, (suffix, text) in enumerate(seeds(Path(sys.argv[1]))):
            Path(corpus, str(number)).write_bytes(bytes([SUFFIXES.index(suffix)]) + text.encode())
        atheris.Setup([sys.argv[0], corpus, *sys.argv[2:]], check)
        atheris.Fuzz()
