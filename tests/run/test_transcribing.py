"""The transcribe stage, calls and microphones, with a transcriber that knows a line for each tone."""

import wave
from pathlib import Path

import numpy as np
import pytest

import spkplug
from spkplug import SAMPLE_RATE, Transcription, Word
from tone_voices import Introductions, cli, labels, record, run, tone, tone_registry

LINES = {5: "I am Ada Loveless.", 10: "Thank you for coming along today.", 15: "Good evening to you all."}
CALLS = []


class ToneWords(spkplug.Transcriber):
    name = "tones"
    role = "default"

    def transcribe(self, audio, speech, language=None, names=(), threads=1):
        samples, words = np.concatenate([*audio]), []
        CALLS.append(language)
        for start, end in speech.tolist():
            second = samples[round(start * SAMPLE_RATE) :][:SAMPLE_RATE]
            texts = LINES[round(np.abs(np.fft.rfft(second, SAMPLE_RATE)).argmax() / 100)].split()
            edges = np.linspace(start, end, len(texts) + 1).tolist()
            words += [Word(text, edges[at], edges[at + 1]) for at, text in enumerate(texts)]
        return Transcription(tuple(words), "en")


class Respelling(Introductions):
    def respellings(self, conversation):
        return dict.fromkeys(["Ada Loveless"] * bool(conversation.cast), "".join(conversation.cast))


def transcribed(path, **options):
    return run(path, transcribe=True, registry=tone_registry(ToneWords, Respelling), **options)


def test_audio_alone_gives_a_named_transcript(home):
    result = transcribed(record(home / "ep.wav", 5, 10))
    assert [(each.text, label) for each, label in zip(result.segments, labels(result), strict=True)] == [
        (LINES[5], "Ada Loveless"),
        (LINES[10], "unknown_2"),
    ]
    assert all(word.speaker == each.speaker for each in result.segments for word in each.words)
    assert (result.speakers[0].spelt_by_ear, result.language, result.pipeline["transcriber"]) == (
        True,
        "en",
        "tones",
    )


def test_a_clip_s_file_name_spells_the_words_but_keeps_their_capitals(home):
    class FromLibrary(Introductions):
        def respellings(self, conversation):
            return {"Ada Loveless": conversation.spellings[0].replace("_", " ")}

    record(home / "voices/ada_lovelace.wav", 5)
    registry = tone_registry(ToneWords, FromLibrary)
    result = run(record(home / "ep.wav", 5), voices="voices", transcribe=True, registry=registry)
    assert result.segments[0].text == "I am Ada Lovelace."


def test_the_words_are_cached_whoever_is_enrolled(home):
    media, before = record(home / "ep.wav", 5, 10), len(CALLS)
    transcribed(media)
    record(home / "voices/Ben.wav", 10)
    assert labels(transcribed(media, voices="voices"))[1] == "Ben"
    transcribed(media, language="de")
    assert CALLS[before:] == [None, "de"]


@pytest.mark.parametrize("name", ["Ada Lovelace", "Ada King Lovelace"])
def test_the_cast_s_spelling_goes_into_the_words(home, name):
    result = transcribed(record(home / "ep.wav", 5, 10), cast=[name])
    first = result.segments[0]
    assert first.text == " ".join(word.text for word in first.words) == f"I am {name}."
    assert [word.start for word in first.words] == sorted({word.start for word in first.words})
    assert (result.speakers[0].name, result.speakers[0].spelt_by_ear) == (name, False)


def test_a_timed_transcript_stays_in_use(home):
    before = len(CALLS)
    assert (
        transcribed(record(home / "ep.wav", (5, "My own words."), subtitles=".srt")).segments[0].text
        == "My own words."
    )
    assert len(CALLS) == before


@pytest.mark.parametrize("arguments", [["--transcript", "ep.txt"], ["--transcript", "."], ["ep.txt"]])
def test_untimed_text_gets_times_and_its_speakers_get_voices(home, arguments):
    record(home / "ep.wav", 10, 15, 10)
    Path("ep.txt").write_text(f"Ben Day: {LINES[10]}\nCy Young: {LINES[15]}\nBen Day: {LINES[10]}\n")
    options = ("--transcribe", "-o", "out", "--voices", "voices", "--learn")
    assert cli("run", "ep.wav", *arguments, *options, registry=tone_registry(ToneWords)) == 0
    result = spkplug.read("out/ep.json")
    assert [(round(start, 1), id) for start, _, id in result.turns()] == [
        (0, "Ben Day"),
        (5.5, "Cy Young"),
        (11, "Ben Day"),
    ]
    assert {path.name for path in Path("voices").glob("[!.]*")} == {"Ben Day", "Cy Young"}


def test_bare_labels_give_recognised_words_their_speakers(home):
    Path("ep.rttm").write_text(
        "SPEAKER ep 1 0 5 <NA> <NA> Ben_Day <NA> <NA>\nSPEAKER ep 1 5.5 5 <NA> <NA> Cy <NA> <NA>\n"
    )
    result = transcribed(record(home / "ep.wav", 10, 15), transcript="ep.rttm")
    assert ([each.text for each in result.segments], labels(result)) == (
        [LINES[10], LINES[15]],
        ["Ben Day", "Cy"],
    )


def sides(*voices):
    """Each talks for three seconds in turn, on a channel of their own. Sound must fill several bands."""
    return [
        np.concatenate([(turn == at) * tone({voice: 1, 3: 0.4, 22: 0.4}, 3) for turn in range(len(voices))])
        for at, voice in enumerate(voices)
    ]


def save(path, *channels):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((np.stack(channels, axis=1) * 32767).astype("<i2").tobytes())
    return path


def test_each_side_of_a_call_is_its_own_person_however_alike(home):
    call = save(home / "call.wav", *sides(10, 10))
    for _ in ("decoded", "cached"):
        result = transcribed(call)
        assert ([each.text for each in result.segments], labels(result)) == (
            [LINES[10]] * 2,
            ["unknown_1", "unknown_2"],
        )
    assert len(run(call, speakers=1).speakers) == 1


def test_microphones_are_one_recording_and_their_files_name_people(home):
    files = [
        save(home / f"{name}.wav", each)
        for name, each in zip(("Ben Day", "track2"), sides(10, 15), strict=True)
    ]
    result = transcribed(files, multitrack=True)
    assert ([each.text for each in result.segments], labels(result)) == (
        [LINES[10], LINES[15]],
        ["Ben Day", "unknown_2"],
    )
    spkplug.enroll(result, "unknown_2", "Cy", "voices", registry=tone_registry())
    assert labels(run(record(home / "next.wav", 15), voices="voices")) == ["Cy"]
    assert labels(run(files[0], voices="voices")) == ["unknown_1"]


def test_a_missing_microphone_fails_the_recording(home):
    assert cli("run", "--multitrack", save(home / "Ada.wav", tone(5, 3)), "Ben.wav", "-o", "out") == 1
    assert not Path("out").exists()
