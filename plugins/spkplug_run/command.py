"""`spkplug run`."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

import attrs

from spkplug import Command, Registry, add_component_arguments, components_from, progress

log = logging.getLogger("spkplug")


class RunCommand(Command):
    """Say who speaks when, by name, in media and transcripts."""

    name = "run"
    position = 0

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("inputs", metavar="INPUT", nargs="+", help="media, a transcript, or a folder")
        add = parser.add_argument_group("names").add_argument
        add("--voices", metavar="DIR", help="the voice library: <Name>/<clips> or <Name>.<media>")
        add("--cast", metavar="NAME", action="append", help="only these may be named; may repeat")
        add("--min-confidence", metavar="P", type=float, default=0.9, help="to give a name (default: 0.9)")
        add("--learn", action="store_true", help="save clips of newly named voices in --voices")
        add = parser.add_argument_group("inputs").add_argument
        add("--transcript", metavar="PATH", help="the media's transcript or speaker labels, or their folder")
        add("--track", metavar="N", type=int, help="the audio track, from 0 (default: the default one)")
        add("--subtitle-track", metavar="N", type=int, help="use this subtitle track of the media, from 0")
        add = parser.add_argument_group("outputs").add_argument
        add("-o", "--output", metavar="PATH", help="a file such as x.srt, or a folder")
        add("--format", metavar="F", dest="formats", action="append", help="default: json; may repeat")
        add("--force", action="store_true", help="replace files that were edited, or are not from spkplug")
        add("--dry-run", action="store_true", help="only show the pairs, the skipped files and destinations")
        add = parser.add_argument_group("work").add_argument
        add("--model", metavar="FILE", type=Path, help="a labeler or a resolver from `spkplug train`")
        add("--jobs", metavar="N", type=int, help="recordings at a time (default: the fastest)")
        add("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")
        add_component_arguments(parser)

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_run.pipeline import Batch, Settings
        from spkplug_run.summary import carry_out, print_plan

        settings = Settings(**{name: getattr(arguments, name) for name in attrs.fields_dict(Settings)})
        batch = Batch(arguments.inputs, settings, components_from(arguments, registry), progress)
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
