"""Whisper on the speech of a recording, a few chunks at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from spkplug import SAMPLE_RATE, Floats, Transcriber, Transcription, UsageError, Word, option
from spkplug_align.chunks import recognise_speech
from spkplug_align.dialogue import UNSPACED
from spkplug_whisper.models import loaded, model_folder, require_library

# Whisper's window, in seconds.
WINDOW = 30
BATCH = 4
# Whisper's own thresholds for a chunk that holds no speech, and for text that repeats in a loop.
NO_SPEECH, LOW_LOG_PROBABILITY, LOOP_COMPRESSION = 0.6, -1.0, 2.4
# A long prompt slows every chunk, and leaves less room for its words.
MOST_NAMES = 20
# Where Whisper's codes are not those of ISO 639-1.
CODES = {"jv": "jw", "nb": "no"}


@attrs.frozen(kw_only=True, slots=False)
class WhisperTranscriber(Transcriber):
    """OpenAI's Whisper on faster-whisper, for about 100 languages. Needs the extra `spkplug[whisper]`."""

    name = "whisper"

    model: str = option("small", "one of faster-whisper's model names, a repository on the hub, or a folder")
    beam_size: int = option(
        1, "hypotheses kept while decoding; 1 is greedy", validator=attrs.validators.ge(1)
    )

    def prepare(self) -> None:
        require_library()
        model_folder(self.model)

    def fingerprint(self) -> str:
        """A folder may come to hold another model."""
        weights = Path(self.model, "model.bin").expanduser()
        return f"{weights.stat().st_size} {weights.stat().st_mtime_ns}" if weights.is_file() else ""

    def check_language(self, language: str) -> None:
        require_library()
        from faster_whisper.tokenizer import _LANGUAGE_CODES

        if CODES.get(language, language) not in _LANGUAGE_CODES:
            raise UsageError(
                f"Whisper does not know the language {language!r}. Give its two-letter ISO 639-1 code."
            )

    def transcribe(
        self,
        audio: Iterable[Floats],
        speech: Floats,
        language: str | None = None,
        names: Sequence[str] = (),
        threads: int = 1,
    ) -> Transcription:
        require_library()
        model, code = loaded(self.model, threads), CODES.get(language or "", language)
        if code and code not in model.supported_languages:
            raise UsageError(
                f"The Whisper model {self.model} does not know the language {language!r}. Try small."
            )
        recogniser = _Recogniser(
            model, code, {"beam_size": self.beam_size, "hotwords": ", ".join(names[:MOST_NAMES])}
        )
        words = recognise_speech(audio, speech, recogniser, WINDOW)
        detected = "jv" if recogniser.language == "jw" else recogniser.language
        return Transcription(words, language or (detected if words else None))


@attrs.define
class _Recogniser:
    """Without a `language`, the first batch decides it."""

    model: Any
    language: str | None
    settings: dict[str, Any]

    def __call__(self, chunks: Iterator[Floats]) -> Iterator[list[Word]]:
        while batch := list(islice(chunks, BATCH)):
            for chunk, segments in zip(batch, self._segments(batch), strict=True):
                if any(segment.compression_ratio > LOOP_COMPRESSION for segment in segments):
                    (segments,) = self._segments([chunk], no_repeat_ngram_size=3)
                yield [word for segment in segments for word in self._words(segment)]

    def _segments(self, batch: Sequence[Floats], **settings: Any) -> list[list[Any]]:
        """Each chunk's segments. The library takes a batch as clips of one array, a window for each."""
        from faster_whisper import BatchedInferencePipeline

        if self.language is None:
            self.language = "en"
            if len(self.model.supported_languages) > 1:
                self.language = self.model.detect_language(
                    np.concatenate(batch), language_detection_segments=BATCH, language_detection_threshold=0.9
                )[0]
        windows = np.concatenate([np.pad(chunk, (0, WINDOW * SAMPLE_RATE - len(chunk))) for chunk in batch])
        clips = [
            {"start": at * WINDOW, "end": at * WINDOW + len(each) / SAMPLE_RATE}
            for at, each in enumerate(batch)
        ]
        found, _ = BatchedInferencePipeline(self.model).transcribe(
            windows, self.language, clip_timestamps=clips, word_timestamps=True, **self.settings, **settings
        )
        segments: list[list[Any]] = [[] for _ in batch]
        for segment in found:
            if segment.no_speech_prob < NO_SPEECH or segment.avg_logprob > LOW_LOG_PROBABILITY:
                segments[segment.seek // (WINDOW * self.model.frames_per_second)].append(segment)
        return segments

    def _words(self, segment: Any) -> list[Word]:
        """Whisper splits `well-known` and `1,000`; a piece without a space before it joins the last word."""
        offset = segment.seek / self.model.frames_per_second
        words: list[Word] = []
        for each in segment.words:
            text, start, end = each.word.strip(), max(float(each.start) - offset, 0), float(each.end) - offset
            if (
                words
                and not each.word.startswith(" ")
                and not re.search(f"[{UNSPACED}]", words[-1].text + text)
            ):
                words[-1] = attrs.evolve(words[-1], text=words[-1].text + text, end=end)
            elif text:
                words.append(Word(text, start, end, extra={"probability": round(float(each.probability), 3)}))
        return [word for word in words if any(map(str.isalnum, word.text))]
