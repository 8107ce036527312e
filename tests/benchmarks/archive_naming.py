"""Names across a simulated archive in which each host says their name in one recording only.

    python tests/benchmarks/archive_naming.py TRANSCRIPTS.jsonl.gz TRAINING WORK [--hosts-by seconds]

Real transcripts are lent voices from TRAINING/voices. Each turn is cut to 5 s at most, and each
recording has its own microphone, room and noise. A host speaks from another source recording each time,
where there is one. Hosts get the voices with the most recordings, which are VoxCeleb interviews, or with
the most seconds, which are LibriSpeech readers. WORK keeps the archive. Speech is counted in words, and
names are judged by bench/score.py, which lies beside TRAINING.

Outside that one recording every word of a host's name is taken out, whoever says it. The transcripts
called "addressed" keep a first name said alone by others, as in "Thanks, Steve".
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
from naming import scorer

import spkplug
from spkplug import SAMPLE_RATE, Audio
from spkplug_media.clips import wav_bytes

sys.path.insert(0, str(Path(__file__).parents[2] / "examples/recipes"))
from simulate import without_pauses
from simulate_acoustics import at_level, coloured, faded, hiss, in_room, microphone

MOST_TURNS, SURE = 45, 0.9


def chosen(records, random, host_count, episodes):
    """For each host, one recording where they say their name and others with it taken out."""
    records = [records[i] for i in random.permutation(len(records)) if len(records[i]["turns"]) <= MOST_TURNS]
    counts = Counter(
        name for each in records for name in dict.fromkeys(t["speaker"] for t in each["turns"]) if name
    )
    hosts, archive = [name for name, _ in counts.most_common(host_count)], []
    for host in hosts:
        theirs = [r for r in records if any(t["speaker"] == host for t in r["turns"])]
        theirs.insert(0, theirs.pop(theirs.index(max(theirs, key=lambda each: introduction(each, host)))))
        for number, record in enumerate(theirs[:episodes]):
            records.remove(record)
            hidden = [name for name in hosts if name != host or number]
            present = [name for name in hidden if any(t["speaker"] == name for t in record["turns"])]
            words = "|".join(re.escape(word) for name in present for word in (name, *name.split())) or "(?!)"
            pattern = re.compile(rf"(I'm |I am |, )?\b({words})\b", re.IGNORECASE)
            archive.append(
                [without(pattern, present, turn) | {"id": record["id"]} for turn in record["turns"]]
            )
    return hosts, archive


def without(pattern, names, turn):
    calls = {name.split()[0] for name in names if name != turn["speaker"]}
    addressed = pattern.sub(lambda match: match[0] if match[2] in calls else "", turn["text"])
    return turn | {"text": pattern.sub("", turn["text"]), "addressed": addressed}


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
            ("audio", f"{number:02}.wav", wav_bytes(0.7 * mix / np.abs(mix).max())),
            ("diarized", f"{number:02}.json", json.dumps({"segments": segments}).encode()),
            ("words", f"{number:02}.json", json.dumps({"segments": bare}).encode()),
        ):
            (work / folder).mkdir(parents=True, exist_ok=True)
            (work / folder / name).write_bytes(content)


def write_addressed(archive, work):
    (work / "addressed").mkdir(exist_ok=True)
    for number, turns in enumerate(archive):
        segments = [timed | {"text": turn["addressed"]} for timed, turn in turns]
        (work / "addressed" / f"{number:02}.json").write_text(json.dumps({"segments": segments}))


def said_in(turns, key):
    """The speakers whose first name or surname is said."""
    words = set(re.findall(r"[\w-]+", " ".join(turn[key] for _, turn in turns).lower()))
    parts = {name: re.findall(r"[\w-]+", name.lower()) for _, turn in turns if (name := turn["speaker"])}
    return {name for name, own in parts.items() if not words.isdisjoint((own[0], own[-1]))}


def ceilings(archive, key):
    """The share of speech whose speaker's name is said in that recording, and in any where they speak."""
    said = [said_in(turns, key) for turns in archive]
    anywhere = set().union(*said)
    words, here, linked = np.array(
        [
            (len(turn[key].split()), turn["speaker"] in names, turn["speaker"] in anywhere)
            for turns, names in zip(archive, said, strict=True)
            for _, turn in turns
            if turn["speaker"]
        ]
    ).T
    return f"text alone {words @ here / words.sum():.1%}, perfect links {words @ linked / words.sum():.1%}"


def score(batch, archive, hosts, judge):
    for error in batch.failures.values():
        raise error
    turns, sayable = [], set().union(*(said_in(each, "text") for each in archive))
    for result in batch.results.values():
        speakers = {each.id: each for each in result.speakers}
        truths = {round(each["start"], 2): turn["speaker"] for each, turn in archive[int(result.recording)]}
        starts = sorted(truths)
        for segment in result.segments:
            if truth := truths[starts[np.searchsorted(starts, segment.start + 0.02) - 1]]:
                speaker = speakers.get(segment.speaker, spkplug.Speaker("nobody"))
                verdict = judge(speaker.name or "", truth)
                facts = verdict != "wrong", verdict == "full", truth in hosts, truth in sayable
                turns.append((len(segment.text.split()), speaker.confidence, *facts))
    words, confidences, *facts = np.array(turns).T
    (good, full, host, said), sure = np.array(facts, bool), confidences >= SURE

    def share(which):
        return words @ which / words.sum()

    def at(threshold):
        named = confidences >= threshold
        return share(named & good), share(named & good) / max(share(named), 1e-9)

    best = max((recall for recall, precision in map(at, set(confidences)) if precision >= 0.97), default=0)
    losses = {
        "wrong": sure & ~good,
        "host unnamed": ~sure & host,
        "guest right but unsure": ~sure & ~host & good,
        "guest wrong and unsure": ~sure & ~host & ~good & said,
        "never said": ~sure & ~host & ~good & ~said,
    }
    return (
        "{:.1%} named rightly at {:.1%}".format(*at(SURE))
        + f" (in full {share(sure & full):.1%}); {best:.1%} at 97% precision. Lost: "
        + ", ".join(f"{cause} {share(which):.1%}" for cause, which in losses.items())
    )


def archive_of(arguments):
    """The hosts, each recording's turns with their timed segments, and the folder that holds them."""
    random = np.random.default_rng(arguments.seed)
    label = f"{arguments.transcripts.name.partition('.')[0]}-{arguments.hosts}x{arguments.episodes}"
    seeds = "-".join(map(str, (arguments.seed, *arguments.besides)))
    work = arguments.work / f"{label}-{arguments.hosts_by}{seeds}"
    with gzip.open(arguments.transcripts, "rt", encoding="utf-8") as lines:
        records = [*map(json.loads, lines)]
    if arguments.openings:
        records = [each | {"turns": each["turns"][:MOST_TURNS]} for each in records]
    size = arguments.hosts, arguments.episodes
    earlier = (chosen(records, np.random.default_rng(seed), *size)[1] for seed in arguments.besides)
    used = {turns[0]["id"] for archive in earlier for turns in archive}
    hosts, archive = chosen([each for each in records if each["id"] not in used], random, *size)
    if not work.exists():
        build(archive, casting(hosts, archive, arguments.training, random, arguments.hosts_by), work, random)
    timed = [json.loads(path.read_text())["segments"] for path in sorted((work / "diarized").iterdir())]
    archive = [list(zip(*pair, strict=True)) for pair in zip(timed, archive, strict=True)]
    write_addressed(archive, work)
    return hosts, archive, work


def parser():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("transcripts", "training", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--hosts", type=int, default=6)
    parser.add_argument("--episodes", type=int, default=7, help="for each host")
    parser.add_argument("--hosts-by", choices=("recordings", "seconds"), default="recordings")
    parser.add_argument("--besides", type=int, nargs="+", default=(), help="seeds whose recordings to avoid")
    parser.add_argument("--openings", action="store_true", help="cut long recordings, not leave them out")
    parser.add_argument("--extractor")
    return parser


def main():
    arguments = parser().parse_args()
    hosts, archive, work = archive_of(arguments)
    judge = scorer(arguments.training.parent).judge
    print(f"{len(archive)} recordings, {sum(each[-1][0]['end'] for each in archive) / 60:.0f} minutes")
    print(f"ceilings: {ceilings(archive, 'text')}; when addressed: {ceilings(archive, 'addressed')}")
    print("text alone:", score(spkplug.run_all(work / "diarized", min_confidence=0), archive, hosts, judge))
    for kind in ("diarized", "words", "addressed"):
        batch = spkplug.run_all(
            work / "audio", transcript=work / kind, extractor=arguments.extractor, min_confidence=0
        )
        print(f"audio and {kind}:", score(batch, archive, hosts, judge))


if __name__ == "__main__":
    main()
