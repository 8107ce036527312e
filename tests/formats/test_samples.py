"""Files that other tools wrote, against counts from a separate parser."""

from pathlib import Path

import pytest

import spkplug
from transcript_files import parse, write

SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "formats"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs the sample transcripts")

# Format, segments, timed words and speakers; None where the other parser has no count.
COUNTS = {
    "whisperx/podcast.json": ("whisper", 25, 194, 3),
    "whisperx/derived.srt": ("srt", 25, 0, 1),
    "whisperx/derived.txt": ("txt", 25, 0, 1),
    "whisper/openai_whisper.json": ("whisper", 25, 0, 0),
    "whisper/whisper_timestamped.json": ("whisper", 4, None, 0),
    "assemblyai/utterances.json": ("assemblyai", None, 60, 1),
    "deepgram/speakers_no_utterances.json": ("deepgram", None, 226, 3),
    "aws/today_in_focus.json": ("aws", None, None, 2),
    "rev/sample.json": ("rev", None, None, 1),
    "zoom/focil_029.vtt": ("vtt", 81, 0, 4),
    "zoom/rpc_030.vtt": ("vtt", 119, 0, 5),
    "teams/docling.vtt": ("vtt", 13, 0, 2),
    "vtt_voice/podnews_weekly.vtt": ("vtt", 189, 0, 4),
    "vtt_voice/noscribe_interview.vtt": ("vtt", None, 0, 3),
    "podcast20/buzzcast.json": ("podcast", 959, 0, 5),
    "podcast20/buzzcast.srt": ("srt", 488, 0, 5),
    "sdh/dashes.srt": ("srt", None, 0, 2),
    "ass/v4.ssa": ("ass", 6, 0, 2),
    "ass/v4plus.ass": ("ass", 6, 0, 2),
    "nist/sample.stm": ("stm", 13, 0, 2),
    "textgrid/podcast.TextGrid": ("textgrid", 25, 0, 1),
    "elan/file02.eaf": ("elan", 8, 0, 2),
}


@pytest.mark.parametrize("sample", COUNTS)
def test_counts(sample):
    found = spkplug.probe(SAMPLES / sample)
    segments = found.result.segments
    counts = found.format, len(segments), sum(len(s.words) for s in segments), len(found.result.speakers)
    assert counts == tuple(a if b is None else b for a, b in zip(counts, COUNTS[sample], strict=True))


@pytest.mark.parametrize("sample", [sample for sample in COUNTS if not sample.endswith(".txt")])
def test_no_word_is_lost_in_any_format(sample):
    source = spkplug.read(SAMPLES / sample)
    for name in ("srt", "vtt", "ass", "txt", "csv", "textgrid", "audacity", "podcast", "md", "docx"):
        again = parse(write(source, name), spkplug.default_registry().of_kind("format")[name].suffixes[0])
        assert words_of(again) == words_of(source), name


def words_of(result):
    """Without `MAN:`, which one sample has as text, and two labels that are too odd to read back as such."""
    words = (word for s in result.segments for word in s.text.split())
    return sorted(word for word in words if word not in ("-", "MAN:", "A:", "autre:"))


def test_a_podcast_has_the_same_speakers_in_srt_and_json():
    by_word = [
        [(s.speaker, word) for s in spkplug.read(SAMPLES / name).segments for word in s.text.split()]
        for name in ("podcast20/buzzcast.srt", "podcast20/buzzcast.json")
    ]
    assert by_word[0] == by_word[1]
