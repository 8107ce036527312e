"""`spkplug find`: list the lines that were found, or write them, or their audio, to one file."""

import io
import json
import logging
import sys
import wave
from argparse import Namespace
from collections.abc import Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

import attrs
import numpy as np

from spkplug import (
    SAMPLE_RATE,
    Components,
    Floats,
    Format,
    InputError,
    OutputError,
    Registry,
    Result,
    Segment,
    Speaker,
    UsageError,
    Word,
    name_key,
    progress,
)
from spkplug.cli.terminal import printable
from spkplug.spans import merge_spans
from spkplug_align.audio_clock import on_audio_clock, shifted
from spkplug_edits.describing import amount, clock, counted
from spkplug_edits.search import Found, find, results_under
from spkplug_edits.stored import load, rows_of, speakers_in
from spkplug_media.folders import as_text
from spkplug_media.recorded import audio_of
from spkplug_media.seeking import cut_by_seeking
from spkplug_outputs.choosing import choose_formats
from spkplug_outputs.outputs import Outputs, rendered

log = logging.getLogger("spkplug")

_Timed = TypeVar("_Timed", Segment, Word)
WITHOUT_WORD_TIMES = ("json", "csv", "rttm")  # Parsing them is most of the work. JSON copies its rows.
MAX_WAV_HOURS = 10  # The file is built in memory, at 115 MB an hour.


def run_find(arguments: Namespace, registry: Registry) -> int:
    name, text, path = as_text(arguments.name).strip(), as_text(arguments.text or ""), arguments.output
    format = _format(arguments.format, path, registry)
    if len(arguments.results) > 1 and not (first := arguments.results[0]).exists():
        raise InputError(
            f'{first}: no such file or folder. If it is part of the name, write "{name} {first}".'
        )
    if not (results := results_under(arguments.results)):
        raise InputError(
            f"No results in {', '.join(map(str, arguments.results))}. `spkplug run -o` writes them."
        )
    outputs = Outputs(None, (), force=arguments.force, protected={each.resolve() for each in results})
    if path:
        outputs.check(path)
    failures: list[InputError] = []
    found = find(
        name,
        results,
        text,
        words=bool(format and format.name not in WITHOUT_WORD_TIMES),
        on_error=failures.append,
    )
    if not format and not path:
        sys.stdout.write(_listing(found))
    elif found or (format and format.name == "json"):
        content = written(found, format, path) if format else joined_audio(found, failures)
        if path:
            outputs.save(path, content)
        elif isinstance(content, bytes):
            raise UsageError(f"The format {arguments.format} is not text. Give a file with -o.")
        else:
            sys.stdout.write(content)
    for error in failures:
        log.error(error)
    log.info(_totals(found) if found else _nothing(name, text, results))
    return int(bool(failures))


def written(found: Sequence[Found], format: Format, destination: Path | None = None) -> str | bytes:
    """The lines in one file. A format for one recording gets several on the clock of `joined_audio`."""
    if format.name == "json":
        rows = [row for each in found for row in _rows_with_recording(each)]
        return (b'{"segments": [\n  ' + b",\n  ".join(rows) + b"\n]}\n").decode(errors="replace")
    results = [_only_its_lines(each.result) for each in found]
    if type(format).write_all is not Format.write_all:
        return format.write_all(results, destination)
    if len(results) > 1:
        results = [_in_sequence([_only_its_lines(on_audio_clock(each.result)) for each in found])]
    return rendered(format, results[0], destination)


def joined_audio(found: Sequence[Found], failures: list[InputError] | None = None) -> bytes:
    """One WAV file of all the lines, with nothing between. Given `failures`, missing audio is left out."""
    spans = [_spans(on_audio_clock(each.result)) for each in found]
    if sum(np.diff(each).sum() for each in spans) > MAX_WAV_HOURS * 3600:
        raise OutputError(f"That is over {MAX_WAV_HOURS} hours of audio. Give fewer results, or add --text.")
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as writer:
        writer.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for each, own in progress(zip(found, spans, strict=True), len(found), "Cutting audio"):
            try:
                for samples in _samples(each, own):
                    writer.writeframes(np.round(samples.clip(-1, 1) * 32767).astype(np.int16).tobytes())
            except InputError as error:
                if failures is None or (not writer.getnframes() and each is found[-1]):
                    raise
                failures.append(InputError(f"{error} Its lines are left out."))
    return buffer.getvalue()


def _rows_with_recording(found: Found) -> list[bytes]:
    rows, name = rows_of(found.path), json.dumps(found.result.recording).encode()
    return [b'{"recording": ' + name + b", " + rows[index][1:] for index in found.lines]


def _samples(found: Found, spans: Floats) -> list[Floats]:
    if not len(spans):
        raise InputError(f"{found.path}: has no times to cut these lines by.")
    whole = (
        load(found.path) if found.result.pipeline.get("channels") else found.result
    )  # For its microphones.
    return cut_by_seeking(audio_of(whole), spans.tolist(), whole.duration or 0)


def _format(asked: str | None, path: Path | None, registry: Registry) -> Format | None:
    """None for the listing, and for audio."""
    if asked == "wav" or (path and path.suffix.lower() == ".wav"):
        if not path or path.suffix.lower() != ".wav" or asked not in (None, "wav"):
            raise UsageError("For the audio, give only -o with a file whose name ends in .wav.")
        return None
    if not asked and not path:
        return None
    formats, is_file = choose_formats(path, [asked] if asked else [], Components(registry=registry))
    if path and not is_file and (path.is_dir() or not asked):
        raise UsageError(
            f"-o {path}: `find` writes one file. Give a name such as ada.csv, ada.srt or ada.wav."
        )
    return formats[0]


def _spans(result: Result) -> Floats:
    return merge_spans(
        np.array([(s.start, s.end) for s in result.segments if s.start is not None and s.end], float)
    )


def _only_its_lines(result: Result) -> Result:
    """A subtitle's own markup would bring back the other speaker's half of a cue, so it goes."""
    lines = tuple(attrs.evolve(each, extra={}) for each in result.segments)
    ids = {each.speaker for each in lines} | {word.speaker for each in lines for word in each.words}
    speakers = tuple(each for each in result.speakers if each.id in ids)
    return attrs.evolve(result, segments=lines, speakers=speakers, extra={})


def _in_sequence(results: Sequence[Result]) -> Result:
    lines: list[Segment] = []
    speakers: dict[str, Speaker] = {}
    elapsed = 0.0
    for result in results:
        spans, labels = _spans(result), result.labels()
        ends = elapsed + np.cumsum(np.diff(spans)[:, 0])
        shifts = (ends - spans[:, 1]).tolist()
        for line in result.segments:
            shift = (
                shifts[max(int(spans[:, 0].searchsorted(line.start or 0, "right")) - 1, 0)] if shifts else 0
            )
            words = tuple(_shifted(word, shift, labels) for word in line.words)
            lines.append(attrs.evolve(_shifted(line, shift, labels), words=words))
        speakers |= {each.label: attrs.evolve(each, id=each.label) for each in result.speakers}
        elapsed = float(ends[-1]) if len(ends) else elapsed
    return Result("found", tuple(lines), tuple(speakers.values()), elapsed or None)


def _shifted(item: _Timed, shift: float, labels: dict[str, str]) -> _Timed:
    return attrs.evolve(shifted(item, shift), speaker=item.speaker and labels[item.speaker])


def _listing(found: Iterable[Found]) -> str:
    """One line each, so that it suits `grep` and a million lines alike."""
    rows = []
    for each in found:
        labels = each.result.labels()
        for line in each.result.segments:
            times = "" if line.start is None else f"{clock(line.start)}-{clock(line.end)}  "
            said = ": ".join(filter(None, (labels.get(line.speaker or ""), line.text)))
            rows.append(f"{each.path}  {times}{said}\n")
    return printable("".join(rows))


def _totals(found: Sequence[Found]) -> str:
    lines = [line for each in found for line in each.result.segments]
    seconds = sum((line.end or 0) - (line.start or 0) for line in lines)
    length = f", {amount(seconds)}," if seconds else ""
    return f"{counted(len(lines), 'line')}{length} in {counted(len(found), 'result')}."


def _nothing(name: str, text: str, results: Sequence[Path]) -> str:
    names: dict[str, str] = {}
    for path in results:
        with suppress(InputError):
            names |= {name_key(each.label): each.label for each in speakers_in(path).speakers}
    if not name or name_key(name) in names:
        return f'No line{f" of {name}" * bool(name)} has the words "{text}".' if text else "No lines."
    close = [key for key in names if {*name_key(name).split()} <= {*key.split()}]
    close = close[:5] or get_close_matches(name_key(name), names, 3)
    hint = f" Did you mean {' or '.join(names[key] for key in close)}?" if close else ""
    return f"Nobody is called {name} in {counted(len(results), 'result')}.{hint}"
