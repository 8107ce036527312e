"""`spkplug review`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from spkplug import Command, Registry


class Review(Command):
    """Listen to results in the browser, and mend them.

    examples:
      spkplug review out/interview.json     one recording
      spkplug review out/ --voices voices/  an archive; naming a voice also enrols it

    Every change is saved at once, in the result and in the files that were written with it.
    The app works offline, and only on this computer. Press ? in it for the keys, and Ctrl+C here to stop.
    """

    name = "review"
    position = 25

    def configure(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "results",
            type=Path,
            metavar="RESULT.json|FOLDER",
            help="Open this result, or all in this folder.",
        )
        add(
            "--voices",
            type=Path,
            metavar="DIR",
            help="Complete names from this voice library, and enrol each voice that you name in it.",
        )
        add("--port", type=int, default=0, metavar="N", help="Listen on this port (default: any free one).")
        add("--no-browser", action="store_true", help="Print the address, but do not open a browser.")

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_review.archive import Archive
        from spkplug_review.server import serve

        serve(
            Archive.open(arguments.results, arguments.voices, registry),
            arguments.port,
            not arguments.no_browser,
        )
        return 0
