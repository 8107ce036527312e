"""Names across a simulated archive in which each host says their name in one recording only.

    python tests/benchmarks/archive_naming.py TRANSCRIPTS.jsonl.gz TRAINING WORK [--hosts-by seconds]

Real transcripts are lent voices from TRAINING/voices. Each turn is cut to 5 s at most, and each
recording has its own microphone, room and noise. A host speaks from another source recording each time,
where there is one. Hosts get the voices with the most recordings, which are VoxCeleb interviews, or with
the most seconds, which are LibriSpeech readers. WORK keeps the archive. Speech is counted in words.
"""

import argparse
import csv
import gzip
import json
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np

import spkplug
from spkplug import SAMPLE_RATE, Audio, name_key

sys.path.insert(0, str(Path(__file__).parents[2] / "examples/recipes"))
from simulate import without_pauses
from simulate_acoustics import at_level, coloured, faded, hiss, in_room, microphone

HOSTS, EPISODES, MOST_TURNS = 6, 7, 45


def chosen(records, random):
    """For each host, one recording where they say their name and others with it taken out."""
    records = [records[i] for i in random.permutation(len(records)) if len(records[i]["turns"]) <= MOST_TURNS]
    counts = Counter(
        name for each in records for name in dict.fromkeys(t["speaker"] for t in each["turns"]) if name
    )
    hosts, archive = [name for name, _ in counts.most_common(HOSTS)], []
    for host in hosts:
        theirs = [r for r in records if any(t["speaker"] == host for t in r["turns"])]
        theirs.insert(0, theirs.pop(theirs.index(max(theirs, key=lambda each: introduction(each, host)))))
        for number, record in enumerate(theirs[:EPISODES]):
            records.remove(record)
            hidden = [name for name in hosts if name != host or number]
            present = [name for name in hidden if any(t["speaker"] == name for t in record["turns"])]
            words = "|".join(re.escape(word) for name in present for word in (name, *name.split())) or "(?!)"
            pattern = re.compile(rf"(I'm |I am |, )?\b({words})\b", re.IGNORECASE)
            archive.append([turn | {"text": pattern.sub("", turn["text"])} for turn in record["turns"]])
    return hosts, archive


def introduction(record, host):
    """Whether the host says their name, and whether they then say enough to be heard."""
    said = " ".join(turn["text"] for turn in record["turns"] if turn["speaker"] == host)
    return f"m {host}" in said, len(said.split()) > 30


def casting(hosts, archive, training, random, plenty):
    with (training / "voices.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if float(row["seconds"]) >= 12]
    with (training.parent / "naming/first_names.csv").open() as file:
        table = list(csv.reader(file))
    female = {row[0].lower() for row in table[1:] if int(row[1]) > int(row[2])}
    rows = [rows[i] for i in random.permutation(len(rows))]
    people = dict.fromkeys([*hosts, *(who(n, turn) for n, turns in enumerate(archive) for turn in turns)])
    for person in people:
        gender = "f" if person.split()[0].lower() in female else "m"
        fitting = [row for row in rows if row["gender"] == gender] or rows
        row = max(fitting, key=lambda row: float(row[plenty])) if person in hosts else fitting[0]
        rows.remove(row)
        people[person] = sorted((training / "voices" / row["speaker"]).iterdir())
    return people


def who(number, turn):
    return turn["speaker"] or f"{number} {turn['cluster']}"


def build(archive, people, work, random):
    uses = Counter()
    for number, turns in enumerate(archive):
        speech, at, parts, segments = {}, Counter(), [], []
        for person in dict.fromkeys(who(number, turn) for turn in turns):
            source = people[person][uses[person] % len(people[person])]
            uses[person] += 1
            samples = np.roll(without_pauses(Audio(source).samples()), int(random.integers(1 << 24)))
            speech[person] = at_level(samples)
        for turn in turns:
            person, start = who(number, turn), sum(map(len, parts)) / SAMPLE_RATE
            size = int(np.clip(len(turn["text"].split()) / 2.7, 1, 5) * SAMPLE_RATE)
            parts += [
                faded(speech[person].take(range(at[person], at[person] + size), mode="wrap")),
                np.zeros(4000),
            ]
            at[person] += size
            label = f"SPEAKER_{int(turn['cluster'][1:]):02}"
            segments.append(
                {"start": start, "end": start + size / SAMPLE_RATE, "text": turn["text"], "speaker": label}
            )
        mix = at_level(in_room(coloured(np.concatenate(parts), microphone(random, 3)), random, 0.3, 12))
        mix = mix + at_level(hiss(len(mix), random), -30)[: len(mix)]
        bare = [{key: value for key, value in each.items() if key != "speaker"} for each in segments]
        for folder, name, content in (
            ("audio", f"{number:02}.wav", spkplug.wav_bytes(0.7 * mix / np.abs(mix).max())),
            ("diarized", f"{number:02}.json", json.dumps({"segments": segments}).encode()),
            ("words", f"{number:02}.json", json.dumps({"segments": bare}).encode()),
        ):
            (work / folder).mkdir(parents=True, exist_ok=True)
            (work / folder / name).write_bytes(content)


def right(guess, truth):
    guess, truth = name_key(guess).split(), name_key(truth).split()
    return guess[-1] == truth[-1] or guess == truth[:1]


def score(batch, archive, hosts):
    for error in batch.failures.values():
        raise error
    turns = []
    for result in batch.results.values():
        speakers = {each.id: each for each in result.speakers}
        truths = {round(each["start"], 2): turn["speaker"] for each, turn in archive[int(result.recording)]}
        starts = sorted(truths)
        for segment in result.segments:
            if truth := truths[starts[np.searchsorted(starts, segment.start + 0.02) - 1]]:
                speaker = speakers.get(segment.speaker, spkplug.Speaker("nobody"))
                good = bool(speaker.name) and right(speaker.name, truth)
                turns.append((len(segment.text.split()), speaker.confidence, good, truth in hosts))
    words, confidences, good, host = np.array(turns).T

    def at(threshold):
        named = words * (confidences >= threshold)
        return named @ good / words.sum(), named @ good / max(named.sum(), 1)

    recall, precision = at(0.9)
    best = max((recall for recall, precision in map(at, set(confidences)) if precision >= 0.97), default=0)
    of_hosts = (words * host * good) @ (confidences >= 0.9) / (words @ host)
    return (
        f"{recall:.1%} named rightly at {precision:.1%} (hosts {of_hosts:.1%}); {best:.1%} at 97% precision"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("transcripts", "training", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--hosts-by", choices=("recordings", "seconds"), default="recordings")
    parser.add_argument("--extractor")
    arguments = parser.parse_args()
    random, work = (
        np.random.default_rng(arguments.seed),
        arguments.work / f"{arguments.hosts_by}{arguments.seed}",
    )
    with gzip.open(arguments.transcripts, "rt", encoding="utf-8") as lines:
        hosts, archive = chosen([json.loads(line) for line in lines], random)
    if not work.exists():
        build(archive, casting(hosts, archive, arguments.training, random, arguments.hosts_by), work, random)
    timed = [json.loads(path.read_text())["segments"] for path in sorted((work / "diarized").iterdir())]
    archive = [list(zip(*pair, strict=True)) for pair in zip(timed, archive, strict=True)]
    print(f"{len(archive)} recordings, {sum(each[-1]['end'] for each in timed) / 60:.0f} minutes")
    print("text alone:", score(spkplug.run_all(work / "diarized", min_confidence=0), archive, hosts))
    for kind in ("diarized", "words"):
        batch = spkplug.run_all(
            work / "audio", transcript=work / kind, extractor=arguments.extractor, min_confidence=0
        )
        print(f"audio and {kind}:", score(batch, archive, hosts))


if __name__ == "__main__":
    main()
