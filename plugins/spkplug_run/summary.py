"""What a person sees of a run: its plan, a table of speakers and turns, and whom to name next."""

import logging
import sys
from collections import defaultdict
from typing import NamedTuple

from spkplug import Result, Seconds, Speaker, UsageError, print_table
from spkplug.cli.terminal import printable
from spkplug_align.speaker_times import clearest_times, neighbourhoods, talk_time
from spkplug_outputs.outputs import rendered
from spkplug_outputs.shell import command_line
from spkplug_run.batch import Batch
from spkplug_run.records import Job
from spkplug_voices.enrolling import PLACEHOLDER

log = logging.getLogger("spkplug")
UNNAMED_SHOWN = 10


def print_plan(batch: Batch) -> None:
    for job in batch.jobs:
        files = dict.fromkeys([job.path, *job.media_files, job.transcript, job.cast_file, *job.notes])
        print(printable(" + ".join(map(str, filter(None, files)))))
        for _, path in batch.outputs.destinations(job.place):
            print(printable(f"  -> {path}"))
    for path, reason in batch.skipped.items():
        print(printable(f"skipped {path}: {reason}"))


def carry_out(batch: Batch) -> None:
    """Do the work, and show it."""
    outputs = batch.outputs
    unnamed, done = Unnamed(batch), 0
    for job, result in batch if batch.jobs else ():
        if not outputs.formats:
            print_result(result)
        elif not outputs.path and outputs.joined is None:
            _print_content(rendered(outputs.formats[0], result))
        if len(batch.jobs) > 1:
            unnamed.add(job, result)
        done += 1
    if outputs.joined and not outputs.path:
        _print_content(outputs.joined_content())
    if outputs.path and done:
        log.info(
            f"Wrote {outputs.path}"
            if outputs.is_file
            else f"Wrote {done} of {done + len(batch.failures)} results to the folder {outputs.path}"
        )
    if len(batch.jobs) > 1:
        unnamed.report()


def _print_content(content: str | bytes) -> None:
    if isinstance(content, str):
        sys.stdout.write(content)
    elif sys.stdout.isatty():
        raise UsageError("This format is not text, so it cannot go to a terminal. Give a file with -o.")
    else:
        sys.stdout.buffer.write(content)


def clock(time: Seconds | None) -> str:
    if time is None:
        return ""
    minutes, tenths = divmod(round(time * 10), 600)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{start}:{tenths / 10:04.1f}"


def print_result(result: Result) -> None:
    talk, labels = talk_time(result), result.labels()
    if not result.segments:
        print(printable(f"{result.recording}: nobody speaks."))
        return
    rows = [
        (
            s.id,
            s.name or "",
            f"{s.confidence:.2f}" if s.name else "",
            s.source or "",
            clock(talk[s.id]),
            _why(s),
        )
        for s in sorted(result.speakers, key=lambda speaker: -talk[speaker.id])
    ]
    print_table(result.recording, ("Speaker", "Name", ">Confidence", "From", ">Talk", "Evidence"), rows)
    # Plain lines, since rich takes seconds to lay out a table of thousands of turns.
    width = max(map(len, labels.values()), default=0)
    for each in result.segments:
        who = labels.get(each.speaker or "", "")
        print(printable(f"{clock(each.start):>9} {clock(each.end):>9}  {who:{width}}  {each.text}").rstrip())
    print()


def _why(speaker: Speaker) -> str:
    if not speaker.name:
        return ", ".join(f"maybe {each.name} ({each.confidence:.2f})" for each in speaker.candidates[:1])
    for each in (each for each in speaker.evidence if each.text):
        return f'"{each.text}" ({" ".join(filter(None, (each.recording, clock(each.start))))})'
    return next((f"voice score {each.score:.2f}" for each in speaker.evidence if each.score is not None), "")


class _Appearance(NamedTuple):
    seconds: Seconds
    job: Job
    speaker: Speaker
    time: Seconds | None


class Unnamed:
    """A batch's unnamed voices by talk time, each with the command that names it."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.voices: dict[object, list[_Appearance]] = defaultdict(list)

    def add(self, job: Job, result: Result) -> None:
        talk, near = talk_time(result), neighbourhoods(result)
        for speaker in (each for each in result.speakers if not each.name and each.source != "correction"):
            times = clearest_times(near[speaker.id], {speaker.id}, 1) if speaker.id in near else []
            voice = (result.pipeline.get("linked"), speaker.voice) if speaker.voice else (job, speaker.id)
            self.voices[voice].append(
                _Appearance(talk[speaker.id], job, speaker, times[0] if times else None)
            )

    def report(self) -> None:
        ranked = sorted(self.voices.values(), key=lambda seen: -sum(each.seconds for each in seen))
        if not ranked:
            return
        lines = [f"\nUnnamed voices by talk time ({min(len(ranked), UNNAMED_SHOWN)} of {len(ranked)}):"]
        voices = self.batch.settings.voices or "voices"
        for seen in ranked[:UNNAMED_SHOWN]:
            _, job, speaker, time = max(seen, key=lambda each: each.seconds)
            count = len({each.job for each in seen})
            talk = f"{clock(sum(each.seconds for each in seen))} in {count} recording{'s' * (count > 1)}"
            where = f"{job} at {clock(time)}" if time is not None else str(job)
            lines.append("  ".join(("", speaker.voice or speaker.id, talk, where, _why(speaker))).rstrip())
            for format, path in self.batch.outputs.destinations(job.place):
                if format.name == "json":
                    who = speaker.id if time is None else f"@{time}"
                    lines.append(f"    {command_line('enroll', path, who, PLACEHOLDER, '--voices', voices)}")
        if not any(format.name == "json" for format in self.batch.outputs.formats):
            lines.append(
                "To name one, write JSON too, then: spkplug enroll RESULT.json @TIME NAME --voices DIR"
            )
        if learned := self.batch.learned:
            lines.append(
                "Run the same command again first. It analyses nothing anew, and the clips that were just "
                f"learned may name some of these ({', '.join([*learned][:3])}{', ...' * (len(learned) > 3)})."
            )
        log.info("\n".join(lines))
