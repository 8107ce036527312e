"""What moved lines teach, and how long an edit and a search take.

python tests/benchmarks/edits.py teaching BENCH [--moves N] [--merged] [--extractor NAME]
python tests/benchmarks/edits.py alike FAULTS
python tests/benchmarks/edits.py hour BENCH
python tests/benchmarks/edits.py find

BENCH holds the corpora and their scorer, `score.py`. FAULTS holds `alike.mp3` and `alike.rttm`.
"""

import argparse
import logging
import runpy
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

import attrs
import numpy as np
from measuring import spkplug_cost
from scipy.optimize import linear_sum_assignment

import spkplug
from spkplug import Result, Segment, Speaker, Word
from spkplug.spans import covered
from spkplug_edits import store
from spkplug_edits.applying import apply
from spkplug_edits.history import SET_BY_USER, state_of
from spkplug_edits.people import analyze_enrolled
from spkplug_edits.records import Line, Merge, Move, Name, Voice
from spkplug_edits.teaching import doubtful_lines, get_ready, taught
from spkplug_formats import Json, Rttm

sys.path.insert(0, str(Path(__file__).parents[1]))
from media_files import write_media

REAL_SEVEN = ("npr", "bbc", "dialogues", "sarawak", "talk", "ami", "friends")


def people_in(rttm):
    turns = spkplug.read(rttm).turns()
    return [np.array([turn[:2] for turn in turns if turn[2] == id]) for id in sorted({t[2] for t in turns})]


def mending_moves(result, people):
    """For each wrong line, the move that mends it. Speakers are matched to people as the scorer does."""
    if not result.segments:
        return {}
    spans = np.array([(line.start, line.end) for line in result.segments])
    shared = np.array([covered(spans, each) for each in people])
    owners = np.array([[line.speaker == each.id for each in result.speakers] for line in result.segments])
    together = shared @ owners
    matched = zip(*linear_sum_assignment(-together), strict=True)
    ids = {person: result.speakers[speaker].id for person, speaker in matched if together[person, speaker]}
    moves = {}
    for index, line in enumerate(result.segments):
        person = shared[:, index].argmax()
        own = max((shared[each, index] for each in ids if ids[each] == line.speaker), default=0)
        # A line that is mostly unlabelled, such as music or another language, is nobody's.
        if shared[person, index] > max(own, 0.3 * length(line)) and state_of(line) not in SET_BY_USER:
            moves[index] = Move(
                Line.of(result, index), Voice.of(result, ids[person]) if person in ids else ""
            )
    return moves


def length(line):
    return line.end - line.start


def mended(result, people, count, teach):
    """A simulated user moves the longest wrong line, `count` times."""
    for _ in range(count):
        if moves := mending_moves(result, people):
            move = moves[max(moves, key=lambda index: length(result.segments[index]))]
            result = apply(result, [taught(result, move)[0] if teach else move])
    return result


def with_two_merged(result):
    """The commonest large error, made on purpose: the two most alike speakers of 4 s or more become one."""
    extractor = spkplug.Components(extractor=result.pipeline["extractor"]).create_extractor()
    analysis = spkplug.analyze(result.media.path, extractor).analysis
    spans = {s.id: np.array([t[:2] for t in result.turns() if t[2] == s.id]) for s in result.speakers}
    voices = {id: extractor.voiceprint(analysis, each) for id, each in spans.items()}
    pairs = combinations((id for id, voice in voices.items() if voice and voice.seconds >= 4), 2)
    pair = max(pairs, key=lambda pair: voices[pair[0]].vector @ voices[pair[1]].vector, default=None)
    return apply(result, [Merge(*(Voice.of(result, id) for id in pair))]) if pair else result


def teaching(arguments, scratch):
    real, rows, offered = runpy.run_path(str(arguments.folder / "score.py"))["real"], [], []
    for corpus in (arguments.folder / name for name in REAL_SEVEN):
        rows.append([])
        results = [
            spkplug.run(path, extractor=arguments.extractor)
            for path in sorted(corpus.glob("episodes/*.opus"))
        ]
        results = list(map(with_two_merged, results)) if arguments.merged else results
        people = [people_in(corpus / "episodes" / f"{each.recording}.rttm") for each in results]
        offered += map(wrong_among_first, results, people)
        for count, teach in ((0, False), (arguments.moves, False), (arguments.moves, True)):
            for result, truth in zip(results, people, strict=True):
                (scratch / f"{result.recording}.rttm").write_text(
                    Rttm().write(mended(result, truth, count, teach))
                )
            rows[-1].append(real(corpus, scratch)["wrong"])
    table = [(name, *row) for name, row in zip(REAL_SEVEN, rows, strict=True)]
    table.append(("mean", *np.mean(rows, axis=0).round(2)))
    spkplug.print_table("Wrong speaker, %", ("Corpus", ">Unedited", ">Lines alone", ">Taught"), table)
    first, by_chance, wrong = np.sum(offered, axis=0)
    print(
        f"Of {wrong:.0f} s of wrong lines, {first:.0f} s are offered first, and {by_chance:.0f} s by chance."
    )


def wrong_among_first(result, people, count=5):
    """The seconds of wrong lines among those offered first, among as many at random, and in all."""
    wrong = {index: length(result.segments[index]) for index in mending_moves(result, people)}
    first, seconds = doubtful_lines(result)[:count], sum(wrong.values())
    by_chance = seconds * len(first) / max(len(result.segments), 1)
    return sum(wrong.get(index, 0) for index in first), by_chance, seconds


def alike(arguments, scratch):
    """Each person's two shortest lines are moved. As in the scorer, 0.25 s at each boundary is free."""
    result = spkplug.run(arguments.folder / "alike.mp3", speakers=1)
    people = [spans + np.array([0.25, -0.25]) for spans in people_in(arguments.folder / "alike.rttm")]
    lines = np.array([(line.start, line.end) for line in result.segments])
    owners = np.argmax([covered(lines, spans) for spans in people], axis=0)
    for person, spans in enumerate(people):
        after = result
        for start, end in sorted(lines[owners == person].tolist(), key=lambda span: span[1] - span[0])[:2]:
            after = apply(after, [taught(after, Move(Line(start, end), "B"))[0]])
        left, moved = (np.array([t[:2] for t in after.turns() if (t[2] == "B") == b]) for b in (False, True))
        wrong = covered(spans, left).sum() + covered(people[1 - person], moved).sum()
        print(f"After moving the lines of person {person + 1}, {abs(wrong):.1f} s is wrong.")


def hour(arguments, scratch):
    episodes = sorted(arguments.folder.glob("sitcom/episodes/*.opus"))[:3]
    samples = np.concatenate([chunk for path in episodes for chunk in spkplug.Audio(path)])
    media = write_media(scratch / "hour.mp3", samples.clip(-1, 1), "libmp3lame")  # The slowest to seek in.
    result = spkplug.run(media, output=scratch / "out", formats=["html", "rttm"])
    path, random, seconds = scratch / "out/hour.json", np.random.default_rng(0), []
    print(
        f"{result.duration / 60:.0f} minutes, {len(result.segments)} lines, {len(result.speakers)} speakers"
    )
    get_ready(result)  # As when the page opens.
    for _ in range(20):
        id = random.choice([each.id for each in result.speakers])
        move = Move(Line.of(result, random.integers(len(result.segments))), Voice.of(result, id))
        started = time.process_time()
        result = store.edit(path, move).result
        seconds.append(time.process_time() - started)
    started = time.process_time()
    store.undo(path)
    print(f"A move: median {np.median(seconds):.2f} CPU s, slowest {max(seconds):.2f}.")
    print(f"Undoing the twentieth: {time.process_time() - started:.2f} CPU s.")
    seconds, voices = [], scratch / "voices"
    for number, speaker in enumerate(result.speakers):
        name = Name(Voice.of(result, speaker.id), f"Person {number}")
        started = time.process_time()
        result = store.edit(path, name, voices=voices).result
        seconds.append(time.process_time() - started)
        analyze_enrolled(result, voices, spkplug.default_registry())  # As the app does between edits.
    print(f"Naming and enrolling a voice: median {np.median(seconds):.2f} CPU s, slowest {max(seconds):.2f}.")


def find(_, scratch):
    """1,000 made-up results of 20 minutes with timed words. The host has a fifth of the lines of each."""
    words = [
        "so",
        "the",
        "engine",
        "weaves",
        "algebraic",
        "patterns",
        "just",
        "as",
        "the",
        "loom",
        "weaves",
        "its",
        "flowers",
    ]
    lines = []
    for number in range(240):
        id, start = f"S{number % 5}", 5.0 * number
        timed = tuple(Word(word, start + at / 3, start + (at + 1) / 3, id) for at, word in enumerate(words))
        lines.append(Segment(start, start + 4.5, id, " ".join(words) + f" n{number}", 0.9, timed))
    result = Result(
        "show",
        tuple(lines),
        (Speaker("S0", "Host"), Speaker("S1", "Guest"), *map(Speaker, ("S2", "S3", "S4"))),
    )
    text = Json().write(attrs.evolve(result, duration=1200.0))
    for number in range(1000):
        (scratch / f"{number}.json").write_text(text.replace('"Guest"', f'"Guest {number % 50}"'))
    for query in (
        ["Guest 7"],
        ["Host"],
        ["Host", "--text", "n235"],
        ["", "--text", "n235"],
        ["Guest 7", "--format", "json"],
        ["Host", "--format", "json"],
    ):
        print(query, spkplug_cost("find", query[0], scratch, *query[1:], cache=scratch / "cache"))


if __name__ == "__main__":
    parts = {each.__name__: each for each in (teaching, alike, hour, find)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--extractor")
    parser.add_argument("--moves", type=int, default=3)
    parser.add_argument("--merged", action="store_true", help=with_two_merged.__doc__)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        parts[arguments.part](arguments, Path(scratch))
