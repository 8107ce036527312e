"""The JSON that transcription services return."""

from bisect import bisect_right
from typing import Any

import attrs

from spkplug import Document, Format, Result, Segment, Word
from spkplug_formats.assembly import assemble, recognised, segments_of
from spkplug_formats.values import first, label, one_line, seconds, table, tables, top
from spkplug_formats.whisper import word_from


class AssemblyAi(Format):
    """AssemblyAI's JSON."""

    name = "assemblyai"
    suffixes = (".json",)

    def recognizes(self, document: Document) -> bool:
        data = top(document)
        if not isinstance(data, dict) or "segments" in data:
            return False
        return "utterances" in data or ("words" in data and ("audio_url" in data or "audio_duration" in data))

    def read(self, document: Document) -> Result:
        data = top(document)
        if data.get("status") not in (None, "completed"):
            cause = one_line(data.get("error") or data["status"])
            raise document.error(f"AssemblyAI did not finish this transcript ({cause}). Fetch it again.")
        # Other services copy this shape with seconds, which are never all whole.
        timed = tables(data.get("words")) + tables(data.get("utterances"))
        unit = 1.0 if any(isinstance(end := item.get("end"), float) and end % 1 for item in timed) else 0.001

        def words(holder: dict[str, Any]) -> list[Word]:
            speaker = label(holder.get("speaker"))
            return [
                word_from(w, first(w, "text", "word"), unit, speaker) for w in tables(holder.get("words"))
            ]

        segments = []
        for turn in tables(data.get("utterances")):
            start, end = seconds(turn.get("start"), unit), seconds(turn.get("end"), unit)
            text = one_line(first(turn, "text", "transcript"))
            segments += segments_of(words(turn)) or [Segment(start, end, label(turn.get("speaker")), text)]
        duration = seconds(data.get("audio_duration"))
        result = assemble(document.recording, segments or segments_of(words(data)), duration)
        return recognised(result, data.get("language_code"))


class Deepgram(Format):
    """Deepgram's JSON."""

    name = "deepgram"
    suffixes = (".json",)

    def recognizes(self, document: Document) -> bool:
        return isinstance(top(document, "results", "channels"), list)

    def read(self, document: Document) -> Result:
        channels = tables(top(document, "results", "channels"))
        segments = []
        for number, channel in enumerate(channels):
            for best in tables(channel.get("alternatives"))[:1]:
                words = [word_from(w, first(w, "punctuated_word", "word")) for w in tables(best.get("words"))]
                if len(channels) > 1:  # Each channel numbers its speakers from 0.
                    words = [attrs.evolve(word, speaker=_on_channel(number, word.speaker)) for word in words]
                text = one_line(best.get("transcript"))
                segments += segments_of(words) or [Segment(None, None, text=text)] * bool(text)
        result = assemble(document.recording, segments, seconds(top(document, "metadata", "duration")))
        return recognised(result, channels[0].get("detected_language") if channels else None)


class Aws(Format):
    """Amazon Transcribe's JSON."""

    name = "aws"
    suffixes = (".json",)

    def recognizes(self, document: Document) -> bool:
        return isinstance(top(document, "results", "items"), list)

    def read(self, document: Document) -> Result:
        labels = top(document, "results", "speaker_labels")
        if isinstance(labels, list):  # Jobs that also identify channels.
            turns = [turn for channel in tables(labels) for turn in tables(channel.get("segments"))]
        else:
            turns = tables(table(labels).get("segments"))
        changes = sorted(
            (seconds(turn.get("start_time")) or 0.0, speaker)
            for turn in turns
            if (speaker := label(turn.get("speaker_label")))
        )
        starts = [start for start, _ in changes]
        listed = {
            seconds(item.get("start_time")): label(item.get("speaker_label"))
            for turn in turns
            for item in tables(turn.get("items"))
        }
        channels = tables(top(document, "results", "channel_labels", "channels")) if not turns else []
        segments = []
        for channel in channels or [table(top(document, "results"))]:
            words: list[Word] = []
            for item in tables(channel.get("items")):
                best = next(iter(tables(item.get("alternatives"))), {})
                word = word_from(
                    best | item, best.get("content"), speaker=label(channel.get("channel_label"))
                )
                if word.speaker is None and word.start is not None and changes:
                    latest = changes[max(bisect_right(starts, word.start) - 1, 0)][1]
                    word = attrs.evolve(word, speaker=listed.get(word.start, latest))
                _add(words, word, punctuation=item.get("type") == "punctuation")
            segments += segments_of(words)
        return recognised(assemble(document.recording, segments), top(document, "results", "language_code"))


class Rev(Format):
    """Rev's and Rev AI's JSON."""

    name = "rev"
    suffixes = (".json",)

    def recognizes(self, document: Document) -> bool:
        return isinstance(top(document, "monologues"), list)

    def read(self, document: Document) -> Result:
        segments = []
        for turn in tables(top(document, "monologues")):
            known = table(turn.get("speaker_info")).get("display_name") or turn.get("speaker_name")
            speaker = label(known or turn.get("speaker"))
            words: list[Word] = []
            for item in tables(turn.get("elements")):
                times = {
                    "start": first(item, "ts", "timestamp"),
                    "end": first(item, "end_ts", "end_timestamp"),
                }
                word = word_from(
                    times | {"score": item.get("confidence")}, item.get("value"), speaker=speaker
                )
                _add(words, word, punctuation=word.start is None and not any(map(str.isalnum, word.text)))
            segments += segments_of(words)
        return recognised(assemble(document.recording, segments), top(document, "language"))


def _on_channel(number: int, speaker: str | None) -> str:
    return f"channel_{number}" if speaker is None else f"channel_{number}_speaker_{speaker}"


def _add(words: list[Word], word: Word, punctuation: bool) -> None:
    if punctuation and words and word.text:
        words[-1] = attrs.evolve(words[-1], text=words[-1].text + word.text)
    elif word.text:
        words.append(word)
