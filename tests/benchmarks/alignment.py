"""How well cues and words get their speakers, and how well misfit cues are noticed. Simulated.

python tests/benchmarks/alignment.py TIMELINES

TIMELINES holds RTTM files of true turns, of which every fourth is used, up to 20 minutes of each.
Cues and words are made from the turns with loose times; "heard" turns with loose edges, some missed,
and some given to the wrong voice. A minute of silence follows, so few cues start after the end.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

import spkplug
from spkplug import Result, Segment, Word

LONGEST = 1200
CUTS = {
    "fit": lambda time: time,
    "5 s late": lambda time: time + 5,
    "30 s scene added": lambda time: time + 30 * (time > 200),
    "25 for 23.976 fps": lambda time: time * 25 / 23.976,
}


def heard_from(truth, turns, random):
    ids = list(truth.labels())
    segments = [
        Segment(start, max(start, end), who if random.random() > 0.05 else random.choice(ids))
        for a, b, who in turns
        if random.random() > (0.2 if b - a < 1 else 0.02)
        for start, end in [np.maximum(random.normal([a, b], 0.15), 0).tolist()]
    ]
    return Result("x", tuple(segments), truth.speakers, max(end for _, end, _ in turns) + 60)


def cues_from(turns, random, moved):
    """The text of each cue is its true speaker."""
    cues = []
    for start, end, who in turns:
        edges = np.linspace(start, end, int((end - start) / 3.5) + 2)
        for a, b in zip(edges + random.normal(-0.1, 0.15), edges[1:] + random.normal(0.3, 0.2), strict=False):
            cues += [Segment(moved(max(a, 0)), moved(max(a, b, 0)), None, who)] * bool(end - start > 0.4)
    return Result("x", tuple(sorted(cues, key=lambda cue: cue.start)))


def words_from(turns, random):
    """One stream, as from a recogniser, in segments of 20 words that ignore who speaks."""
    words, now = [], 0.0
    for start, end, who in turns:
        times = np.arange(max(start, now), end - 0.2, 0.35) + random.normal(0, 0.12)
        words += [
            Word(who + "." * bool(at == times[-1]), max(at, 0), max(at, 0) + 0.3) for at in times.tolist()
        ]
        now = max(now, end)
    runs = (tuple(words[at : at + 20]) for at in range(0, len(words), 20))
    return Result(
        "x", tuple(Segment(r[0].start, r[-1].end, None, " ".join(w.text for w in r), words=r) for r in runs)
    )


def main():
    random = np.random.default_rng(0)
    totals, other = {}, None
    for path in sorted(Path(sys.argv[1]).rglob("*.rttm"))[::4]:
        truth = spkplug.read(path)
        turns = [turn for turn in truth.turns() if turn[1] < LONGEST]
        if len(turns) < 10:
            continue
        heard = heard_from(truth, turns, random)
        cases = {f"Cues, {name}": cues_from(turns, random, moved) for name, moved in CUTS.items()}
        cases |= {"Words, fit": words_from(turns, random), "Cues of another recording": other}
        for name, transcript in cases.items():
            if transcript is None:
                continue
            aligned = spkplug.assign_speakers(transcript, heard)
            parts = [part for s in aligned.result.segments for part in s.words or (s,)]
            total = totals.setdefault(name, Counter())
            total.update(recordings=1, noticed=bool(aligned.notices), parts=len(parts))
            total.update(right=sum(part.speaker == part.text.rstrip(".") for part in parts))
        other = cases["Cues, fit"]
    print("| Transcript | Right speaker, % | Recordings with a notice |\n|---|---|---|")
    for name, total in totals.items():
        right = 100 * total["right"] / total["parts"]
        print(f"| {name} | {right:.1f} | {total['noticed']} of {total['recordings']} |")


if __name__ == "__main__":
    main()
