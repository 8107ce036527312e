"""spkplug's own JSON, which holds the whole of a result."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from spkplug import Candidate, Document, Evidence, Format, Media, Result, Segment, Speaker, Word
from spkplug_align.audio_clock import LAG
from spkplug_align.speaker_times import timed_talk
from spkplug_formats.assembly import ids_in
from spkplug_formats.languages import language_code
from spkplug_formats.speakers import speaker_for
from spkplug_formats.values import first, label, one_line, probability, seconds, table, tables, top

VERSION = 1
_SOURCES = ("voice", "text", "transcript", "learned", "correction")
_RESULT_KEYS = {
    *("format", "version", "recording", "duration", "language"),
    *("media", "pipeline", "speakers", "segments"),
}
_SEGMENT_KEYS = {"start", "end", "speaker", "speaker_id", "confidence", "text", "words"}
_WORD_KEYS = {"word", "start", "end", "speaker", "speaker_id"}


class Json(Format):
    """spkplug's result: speakers, evidence, and segments in WhisperX's shape."""

    name = "json"
    role = "default"
    suffixes = (".json",)

    def recognizes(self, document: Document) -> bool:
        return bool(top(document, "format") == "spkplug")

    def read(self, document: Document) -> Result:
        data = top(document)
        version = label(data.get("version")) or ""
        if not re.fullmatch(r"[1-9]\d{0,5}(?:\.\d+)?", version):
            raise document.error("the result has no valid `version`. Run spkplug on its source again.")
        if float(version) > VERSION:
            raise document.error(
                f"the result is in version {version} of the format, and this spkplug reads up to "
                f"version {VERSION}. Upgrade spkplug."
            )
        segments = tuple(_segment(item) for item in tables(data.get("segments")))
        speakers = {speaker.id: speaker for speaker in map(_speaker, tables(data.get("speakers")))}
        speakers |= {id: speaker_for(id) for id in ids_in(segments) if id not in speakers}
        language = label(data.get("language"))  # The first release kept its source's spelling.
        return Result(
            one_line(data.get("recording")) or document.recording,
            segments,
            tuple(speakers.values()),
            seconds(data.get("duration")),
            _media(table(data.get("media")), document.path),
            {key: one_line(value) for key, value in table(data.get("pipeline")).items()},
            _others(data, _RESULT_KEYS),
            language=language_code(language) or language,
        )

    def write(self, result: Result, destination: Path | None = None) -> str:
        labels, talk = result.labels(), timed_talk(result)
        media = result.media and attrs.evolve(result.media, path=_relative(result.media.path, destination))
        return dump_rows(
            {
                "format": "spkplug",
                "version": VERSION,
                "recording": result.recording,
                "duration": _rounded(result.duration),
                **_given(language=result.language),
                "media": attrs.asdict(media) if media else None,
                "pipeline": dict(result.pipeline),
                "speakers": [_speaker_row(speaker, talk.get(speaker.id)) for speaker in result.speakers],
                "segments": [_segment_row(segment, labels) for segment in result.segments],
            }
            | _others(result.extra, _RESULT_KEYS)
        )


def dump_rows(data: Mapping[str, Any]) -> str:
    """JSON with one list item a line: it reads and compares well, and is far quicker than `indent`."""
    encode = json.JSONEncoder(ensure_ascii=False).encode

    def shown(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(map(encode, value)) + "\n ]"
        return encode(value)

    text = "{\n" + ",\n".join(f" {encode(key)}: {shown(value)}" for key, value in data.items()) + "\n}\n"
    return text.encode("utf-8", "backslashreplace").decode()  # A file's name need not be valid Unicode.


def _others(item: Mapping[str, Any], known: set[str]) -> dict[str, Any]:
    return {key: value for key, value in item.items() if key not in known}


def _rounded(value: float | None, digits: int = 3) -> float | None:
    return None if value is None else round(float(value), digits)


def _given(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None and value != []}


def _relative(path: str, destination: Path | None) -> str:
    if destination is None:
        return path
    try:
        return Path(os.path.relpath(path, destination.parent.resolve())).as_posix()
    except ValueError:  # On another Windows drive.
        return path


def _media(item: dict[str, Any], source: Path) -> Media | None:
    if not item:
        return None
    path, track = item.get("path"), item.get("track", 0)
    if not isinstance(path, str) or not isinstance(track, int):
        raise ValueError("`media` needs a `path` and a whole `track` number.")
    return Media(os.path.normpath(source.resolve().parent / path), one_line(item.get("hash")), track)


def _evidence_rows(evidence: tuple[Evidence, ...]) -> list[dict[str, Any]]:
    return [
        _given(recording=e.recording, start=_rounded(e.start), text=e.text, score=_rounded(e.score, 6))
        for e in evidence
    ]


def _evidence(item: dict[str, Any]) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(
            label(row.get("recording")),
            seconds(row.get("start")),
            label(row.get("text")),
            score if isinstance(score := row.get("score"), int | float) and abs(score) < 1e300 else None,
        )
        for row in tables(item.get("evidence"))
    )


def _speaker_row(speaker: Speaker, talk_time: float | None) -> dict[str, Any]:
    candidates = [
        _given(name=c.name, confidence=_rounded(c.confidence, 6), evidence=_evidence_rows(c.evidence))
        for c in speaker.candidates
    ]
    return {
        "id": speaker.id,
        "name": speaker.name,
        "confidence": _rounded(speaker.confidence, 6),
        "source": speaker.source,
        "seconds": _rounded(talk_time),
    } | _given(
        spelt_by_ear=speaker.spelt_by_ear or None,
        voice=speaker.voice,
        evidence=_evidence_rows(speaker.evidence),
        candidates=candidates,
    )


def _speaker(item: dict[str, Any]) -> Speaker:
    if (id := label(item.get("id"))) is None:
        raise ValueError("each of `speakers` needs an `id`.")
    if item.get("source") not in (None, *_SOURCES):
        raise ValueError(f"the `source` of {id} must be null or one of {', '.join(_SOURCES)}.")
    candidates = tuple(
        Candidate(one_line(row.get("name")), probability(row.get("confidence")) or 0.0, _evidence(row))
        for row in tables(item.get("candidates"))
    )
    confidence = probability(item.get("confidence")) or 0.0
    name, voice = label(item.get("name")), label(item.get("voice"))
    source, by_ear = item.get("source"), item.get("spelt_by_ear") is True
    return Speaker(id, name, confidence, source, voice, _evidence(item), candidates, spelt_by_ear=by_ear)


def _segment_row(segment: Segment, labels: Mapping[str, str]) -> dict[str, Any]:
    words = [
        _given(
            word=word.text,
            start=_rounded(word.start),
            end=_rounded(word.end),
            speaker=word.speaker and labels[word.speaker],
            speaker_id=word.speaker,
        )
        | _others(word.extra, _WORD_KEYS)
        for word in segment.words
    ]
    return {
        "start": _rounded(segment.start),
        "end": _rounded(segment.end),
        "speaker": segment.speaker and labels[segment.speaker],
        "speaker_id": segment.speaker,
        "confidence": _rounded(segment.confidence, 6),
        "text": segment.text,
        **_given(lag=segment.extra.get(LAG), words=words),  # A quick reader stops at the words.
        **_others(segment.extra, _SEGMENT_KEYS),
    }


def _placed(item: dict[str, Any]) -> tuple[float | None, float | None, str | None]:
    start, end = seconds(item.get("start")), seconds(item.get("end"))
    end = end if start is None or end is None else max(start, end)
    return start, end, label(first(item, "speaker_id", "speaker"))


def _segment(item: dict[str, Any]) -> Segment:
    words = tuple(
        Word(one_line(row.get("word")), *_placed(row), _others(row, _WORD_KEYS))
        for row in tables(item.get("words"))
    )
    text, confidence = one_line(item.get("text")), probability(item.get("confidence"))
    return Segment(*_placed(item), text, confidence, words, _others(item, _SEGMENT_KEYS))
