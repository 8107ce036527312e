"""Fuzz every reader, and write what it reads in every format. Needs `pip install atheris`.

python tests/benchmarks/fuzz_formats.py SAMPLES [libFuzzer's options, such as -max_total_time=120]

SAMPLES is a folder of transcripts, whose beginnings are the first inputs.
"""

import io
import json
import re
import sys
import tempfile
import zipfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["spkplug_formats"]):
    import spkplug
    import spkplug_formats

FORMATS = [cls() for cls in spkplug_formats.spkplug_formats()]
SUFFIXES = sorted({format.suffixes[-1] for format in FORMATS})
WRITERS = [format for format in FORMATS if format.can_write()]
SEED_BYTES = 1200
WORD_PART = "word/document.xml"


def read(content, suffix):
    """A binary format's file is given as bytes. Word's may be the XML inside it, which mutates better."""
    if suffix == ".docx" and content.startswith(b"<"):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr(WORD_PART, content)
        content = packed.getvalue()
    return spkplug.read_text(
        content if suffix == ".docx" else content.decode(errors="replace"), suffix, "fuzz"
    )


def written_by(writer, result):
    content = writer.write(result)
    return content if isinstance(content, bytes) else content.encode()


def check(data):
    suffix = SUFFIXES[data[0] % len(SUFFIXES)] if data else ".txt"
    try:
        result = read(data[1:], suffix)
    except spkplug.InputError:
        return
    labels = result.labels()
    for segment in result.segments:
        assert segment.start is None or segment.end is None or 0 <= segment.start <= segment.end
        assert all(part.speaker in (None, *labels) for part in (segment, *segment.words))
    writer = WRITERS[len(data) % len(WRITERS)]
    if writer.name == "docx" and sum(data) % 20:  # Writing one takes as long as a hundred other tries.
        return
    try:
        written = written_by(writer, result)
    except spkplug.OutputError:
        return
    # Markdown with neither speakers nor times has nothing to tell it from anyone's notes.
    if written.strip() and (writer.name != "md" or result.speakers):
        read(written, writer.suffixes[0])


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
        text = spkplug.Document.open(path).text if suffix != ".docx" else ""
        text = json.dumps(shortened(json.loads(text))) if suffix == ".json" else text[: 3 * SEED_BYTES]
        yield suffix, text.encode()
        short = spkplug.Result(
            "fuzz", found.result.segments[:2], found.result.speakers, extra=found.result.extra
        )
        for writer in WRITERS if short.turns() else ():
            content = written_by(writer, short)
            if writer.name == "docx":
                xml = zipfile.ZipFile(io.BytesIO(content)).read(WORD_PART)
                yield ".docx", re.sub(rb' xmlns:(?!w=|r=)\w+="[^"]*"| mc:Ignorable="[^"]*"', b"", xml)
                with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                    archive.writestr(WORD_PART, xml)
                content = packed.getvalue()
            yield writer.suffixes[-1], content[:SEED_BYTES]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, (suffix, content) in enumerate(seeds(Path(sys.argv[1]))):
            Path(corpus, str(number)).write_bytes(bytes([SUFFIXES.index(suffix)]) + content)
        atheris.Setup([sys.argv[0], corpus, *sys.argv[2:]], check)
        atheris.Fuzz()
