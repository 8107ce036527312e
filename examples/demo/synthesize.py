"""Rebuild the demo from the dialogue below, with three Piper voices.

    pip install piper-tts huggingface-hub av
    python examples/demo/synthesize.py

Piper varies its delivery from run to run, so the audio, subtitles and reference are rebuilt together.
"""

from functools import cache
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice

FOLDER = Path(__file__).parent
SAMPLE_RATE = 22050
BIT_RATE = 32_000
SENTENCE_PAUSE = 0.25

NORA, OSCAR, IRIS = "Nora Finch", "Oscar Bramble", "Iris Wexford"
VOICES = {
    NORA: "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    OSCAR: "en/en_US/john/medium/en_US-john-medium.onnx",
    IRIS: "en/en_GB/cori/high/en_GB-cori-high.onnx",
}

# Who speaks, the seconds of silence before, and one subtitle for each sentence.
SCENE = [
    (NORA, 0.8, ["Good evening, and welcome to Lunar Gardening.", "I'm Nora Finch."]),
    (NORA, 0.3, ["Joining me tonight is Oscar Bramble, who grew the first tomato on the Moon."]),
    (OSCAR, 0.6, ["Thanks for having me, Nora.", "It was a very small tomato, and I had a lot of help."]),
    (OSCAR, 0.3, ["In fact, I brought along our beekeeper, Iris Wexford."]),
    (IRIS, 0.6, ["Hello, everyone.", "I'm Iris Wexford, and I look after the only hive in the crater."]),
    (NORA, 0.5, ["Iris, how do bees cope with so little gravity?"]),
    (IRIS, 0.6, ["Rather badly, at first.", "They kept overshooting the flowers and bumping into the roof."]),
    (OSCAR, 0.4, ["And into me.", "I wore my helmet indoors for a month."]),
    (IRIS, 0.4, ["You did leave your jam sandwich on the hive, Oscar."]),
    (NORA, 0.6, ["So, after all that work, how did the tomato taste?"]),
    (OSCAR, 0.8, ["I have no idea.", "It rolled off the table, and we are still looking for it."]),
    (NORA, 0.7, ["Oscar Bramble and Iris Wexford, thank you both.", "Next week, we try potatoes."]),
]

CLIPS = {
    NORA: [
        "The morning train was late again, so I walked along the river and counted the boats.",
        "Please leave the parcel by the green door, and ring the bell twice before you go.",
    ],
    OSCAR: [
        "My grandfather repaired clocks in a narrow shop behind the market, and never once was on time.",
        "If the weather holds until Thursday, we should be able to finish painting the whole fence.",
    ],
    IRIS: [
        "There is a village in the hills where the library stays open all through the night.",
        "Would you mind putting the kettle on, while I look for a fresh packet of biscuits?",
    ],
}


@cache
def load_voice(name: str) -> PiperVoice:
    model, config = (hf_hub_download("rhasspy/piper-voices", VOICES[name] + end) for end in ("", ".json"))
    return PiperVoice.load(model, config)


def say(name: str, text: str) -> np.ndarray:
    """The speech alone, without the silence around it, so that the reference's times are tight."""
    samples = np.concatenate([chunk.audio_float_array for chunk in load_voice(name).synthesize(text)])
    audible = np.flatnonzero(np.abs(samples) > 0.01)
    speech = samples[audible[0] : audible[-1]]
    return speech * 0.07 / speech.std()


def silence(seconds: float) -> np.ndarray:
    return np.zeros(round(seconds * SAMPLE_RATE))


def save_opus(path: Path, pieces: list[np.ndarray]) -> None:
    samples = np.concatenate(pieces)
    room_tone = np.random.default_rng(0).normal(0, 3e-4, len(samples))
    frame = av.AudioFrame.from_ndarray((samples + room_tone).astype(np.float32)[None], "flt", "mono")
    frame.sample_rate = SAMPLE_RATE
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as output:
        stream = output.add_stream("libopus", 24000, layout="mono", bit_rate=BIT_RATE)
        output.mux(stream.encode(frame) + stream.encode(None))


def srt_time(seconds: float) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"00:{whole // 60:02}:{whole % 60:02},{milliseconds:03}"


def build_scene() -> None:
    pieces, cues, turns = [], [], []
    now = 0.0
    for name, pause, sentences in SCENE:
        if not turns or turns[-1][0] != name:
            turns.append([name, now + pause, None])
        for number, sentence in enumerate(sentences):
            pieces += [silence(SENTENCE_PAUSE if number else pause), say(name, sentence)]
            start = now + len(pieces[-2]) / SAMPLE_RATE
            now = turns[-1][2] = start + len(pieces[-1]) / SAMPLE_RATE
            cues.append(f"{len(cues) + 1}\n{srt_time(start)} --> {srt_time(now)}\n{sentence}\n")
    save_opus(FOLDER / "scene.opus", [*pieces, silence(0.8)])
    (FOLDER / "scene.srt").write_text("\n".join(cues), "utf-8")
    reference = (
        f"SPEAKER scene 1 {start:.3f} {end - start:.3f} <NA> <NA> {name.replace(' ', '_')} <NA> <NA>\n"
        for name, start, end in turns
    )
    (FOLDER / "scene.rttm").write_text("".join(reference), "utf-8")


def build_clips() -> None:
    for name, sentences in CLIPS.items():
        pieces = [piece for sentence in sentences for piece in (silence(0.3), say(name, sentence))]
        save_opus(FOLDER / "voices" / name / "clip.opus", [*pieces, silence(0.3)])


if __name__ == "__main__":
    build_scene()
    build_clips()
