"""The transcriber itself, and what it says about a language that it does not know."""

from collections.abc import Iterable, Sequence

import attrs

from spkplug import Floats, Transcriber, Transcription, UsageError, Word, option
from spkplug_parakeet.vocabulary import SCRIPTS, Vocabulary

# Each thread holds a chunk's activations, and more than this many would take the process past 2 GB.
MOST_THREADS = 12
# Whether speech was understood is judged over so many words.
PASSAGE = 25
# So few improbable words come from a laugh or a cough, and say nothing about the language.
A_NOISE = 3
USE_WHISPER = "install the extra spkplug[whisper] and add --transcriber whisper"


@attrs.frozen(kw_only=True, slots=False)
class ParakeetTranscriber(Transcriber):
    """NVIDIA's Parakeet TDT 0.6B v3 in 8 bits, for 25 European languages. Downloads 2.5 GB at first use."""

    name = "parakeet"
    role = "default"
    memory = 1300 * 10**6

    favour_names: bool = option(True, "Prefer the spellings of known names while decoding.")

    def prepare(self) -> None:
        from spkplug_parakeet.installation import built_model

        built_model()

    def check_language(self, language: str) -> None:
        if language not in SCRIPTS:
            raise UsageError(
                f"The transcriber parakeet does not know the language {language!r}, only "
                f"{', '.join(sorted(SCRIPTS))}. For others, {USE_WHISPER}."
            )

    def transcribe(
        self,
        audio: Iterable[Floats],
        speech: Floats,
        language: str | None = None,
        names: Sequence[str] = (),
        threads: int = 1,
    ) -> Transcription:
        from spkplug_align.chunks import recognise_speech
        from spkplug_parakeet.installation import built_model, loaded
        from spkplug_parakeet.recogniser import LONGEST_CHUNK, Recogniser

        if language:
            self.check_language(language)
        model = loaded(built_model())
        vocabulary = Vocabulary(model.pieces, language, names if self.favour_names else ())
        recogniser = Recogniser(model, vocabulary, min(threads, MOST_THREADS))
        return judged(recognise_speech(audio, speech, recogniser, LONGEST_CHUNK), language)


def judged(words: tuple[Word, ...], language: str | None) -> Transcription:
    """In a language that it does not know, the model writes nonsense, which could yield a wrong name."""
    from spkplug_parakeet.recogniser import is_understood

    count = max(len(words) // PASSAGE, 1)
    passages = [words[len(words) * at // count : len(words) * (at + 1) // count] for at in range(count)]
    unsure = [passage for passage in passages if not is_understood(passage)]
    if not unsure:
        return Transcription(words, language)
    advice = f"It may be in a language that parakeet does not know: {USE_WHISPER}."
    if language is None and not is_understood(words):
        notice = f"The speech was not understood, so it has no words. {advice} To keep them, give --language."
        return Transcription((), None, (notice,) if len(words) > A_NOISE else ())
    minutes, seconds = divmod(int(unsure[0][0].start or 0), 60)
    share = f"{sum(map(len, unsure))} of {len(words)} words"
    notice = f"Some speech was hardly understood: {share}, first at {minutes}:{seconds:02d}. {advice}"
    return Transcription(words, language, (notice,))
