"""`spkplug run`."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import attrs

from spkplug import (
    Command,
    Registry,
    UsageError,
    add_component_arguments,
    components_from,
    default_registry,
    progress,
)

log = logging.getLogger("spkplug")
_PATH_OPTIONS = ("voices", "transcript", "output", "model")


class RunCommand(Command):
    """Say who speaks when, by name, in media and transcripts.

    examples:
      spkplug run interview.m4a --transcribe -o interview.docx      a named transcript from audio alone
      spkplug run episode.mkv --voices voices/ -o episode.srt       names from a clip of each person
      spkplug run whisperx.json -o named.srt                        names from what is said
      spkplug run --multitrack Ada.wav Ben.wav --transcribe -o a.md a microphone for each person
      spkplug run shows/ --voices voices/ --learn -o out/           a whole archive
    """

    name = "run"
    position = 0

    def configure(self, parser: ArgumentParser) -> None:
        formats = ", ".join(n for n, each in default_registry().of_kind("format").items() if each.can_write())
        inputs = "Each is media, a transcript or a folder. A single - reads media from standard input."
        parser.add_argument("inputs", metavar="INPUT", nargs="+", help=inputs)
        add = parser.add_argument_group("words").add_argument
        add("--transcribe", action="store_true", help="Recognise the words. The first use downloads 2.5 GB.")
        add("--transcriber", metavar="NAME", help="Transcribe with this one, such as whisper.")
        add("--language", metavar="CODE", help="Take the speech to be in this language, such as de.")
        add("--transcript", metavar="PATH", help="Use this transcript, or the matching ones in this folder.")
        add("--encoding", metavar="NAME", help="Read text that is not Unicode as this, such as cp1252.")
        add = parser.add_argument_group("speakers and names").add_argument
        add(
            "--voices", metavar="DIR", help="Name people from the clips in DIR/<Name>/ or DIR/<Name>.<media>."
        )
        add(
            "--cast",
            metavar="NAME",
            action="append",
            help="Give only these names, as spelt here. May repeat.",
        )
        add("--speakers", metavar="N|MIN-MAX", help="Find this many speakers in each recording.")
        add(
            "--min-confidence",
            metavar="P",
            type=float,
            default=0.9,
            help="Name a speaker only at this confidence or more (default 0.9).",
        )
        add("--learn", action="store_true", help="Save clips of newly named voices in --voices.")
        add = parser.add_argument_group("outputs").add_argument
        add("-o", "--output", metavar="PATH", help="Write this file, such as talk.srt, or into this folder.")
        add(
            "--format",
            metavar="F",
            dest="formats",
            action="append",
            help=f"Write this format (default json). May repeat. The formats are {formats}.",
        )
        add("--force", action="store_true", help="Replace files that were edited, or are not from spkplug.")
        add("--dry-run", action="store_true", help="Only show what would be read, skipped and written.")
        add = parser.add_argument_group("tracks").add_argument
        add("--multitrack", action="store_true", help="Take the inputs as the microphones of one recording.")
        add("--track", metavar="N", type=int, help="Use this audio track, counted from 0.")
        add("--subtitle-track", metavar="N", type=int, help="Use this subtitle track, counted from 0.")
        add = parser.add_argument_group("work").add_argument
        add("--jobs", metavar="N", type=int, help="Process this many recordings at a time.")
        add("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")
        add("--no-cache", dest="cache", action="store_false", help="Neither read nor store cached results.")
        add("--model", metavar="FILE", type=Path, help="Use this labeler or resolver from `spkplug train`.")
        add_component_arguments(parser)
        _take_inputs_anywhere(parser)
        self._options = [
            (each.dest, each.option_strings[-1], each.default)
            for each in parser._actions
            if each.option_strings
        ]

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_media.memory import InMemory
        from spkplug_run.batch import Batch
        from spkplug_run.settings import Settings
        from spkplug_run.summary import carry_out, print_plan

        settings = Settings(**{name: getattr(arguments, name) for name in attrs.fields_dict(Settings)})
        inputs = arguments.inputs
        if "-" in inputs:
            if len(inputs) > 1 or sys.stdin.isatty():
                raise UsageError(
                    "- reads one recording from a pipe, so give it alone: spkplug run - < talk.mp3"
                )
            inputs = [InMemory.from_file(sys.stdin.buffer, "stdin")]
        batch = Batch(
            inputs, settings, components_from(arguments, registry), progress, self._words(arguments)
        )
        try:
            (print_plan if arguments.dry_run else carry_out)(batch)
        finally:
            for error in batch.failures.values():
                log.error(error)
        if not batch.jobs and not batch.failures:
            log.error(
                f"No media or transcripts in {', '.join(arguments.inputs)}. --dry-run shows what is skipped."
            )
        return int(bool(batch.failures or not batch.jobs))

    def _words(self, arguments: Namespace) -> list[str | Path]:
        """This command, for `enroll` to show as the one to run again, but without --force."""
        words: list[str | Path] = [
            self.name,
            *(each if each == "-" else Path(each) for each in arguments.inputs),
        ]
        for dest, flag, default in self._options:
            value = getattr(arguments, dest, default)
            if dest == "force" or value == default:
                continue
            for each in value if isinstance(value, list) else [value]:
                text = "=".join(each) if isinstance(each, tuple) else str(each)
                words += (
                    [flag]
                    if isinstance(each, bool)
                    else [flag, Path(text) if dest in _PATH_OPTIONS else text]
                )
        return ["-o" if word == "--output" else word for word in words]


def _take_inputs_anywhere(parser: ArgumentParser) -> None:
    """argparse takes one stretch of them, and would refuse the Smith of `--cast Jo Smith` with no hint."""
    parse = parser.parse_known_args

    def parse_known_args(*given: Any) -> tuple[Namespace, list[str]]:
        arguments, rest = parse(*given)
        if any(each.startswith("-") for each in rest):
            return arguments, rest
        arguments.inputs += rest
        return arguments, []

    vars(parser).update(parse_known_args=parse_known_args)
