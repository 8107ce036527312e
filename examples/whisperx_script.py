"""Transcribe with WhisperX and diarize with spkplug: python whisperx_script.py AUDIO [VOICES]"""

import sys

import pandas
import whisperx

import spkplug

audio = whisperx.load_audio(sys.argv[1])
result = whisperx.load_model("small", "cpu", compute_type="int8").transcribe(audio)
aligner, metadata = whisperx.load_align_model(result["language"], "cpu")
result = whisperx.align(result["segments"], aligner, metadata, audio, "cpu")
voices = sys.argv[2] if len(sys.argv) > 2 else None

# These three lines take the place of whisperx.diarize.DiarizationPipeline.
turns = spkplug.Pipeline(voices=voices)((audio, 16000)).itertracks(yield_label=True)
table = pandas.DataFrame([(*turn, name) for turn, _, name in turns], columns=["start", "end", "speaker"])
result = whisperx.assign_word_speakers(table, result)

for segment in result["segments"]:
    print(f"{segment.get('speaker', '?')}: {segment['text'].strip()}")
