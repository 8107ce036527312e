"""`spkplug enroll`."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from spkplug import Command, Registry

log = logging.getLogger("spkplug")


class EnrollCommand(Command):
    """Say who a speaker in a result is, so that every later run knows."""

    name = "enroll"
    position = 40

    def configure(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("result", metavar="RESULT.json", type=Path, help="what `spkplug run` wrote")
        add("speaker", metavar="SPEAKER", help="an id, a name, or a time when they talk: @83.5 or @1:23")
        add("name", metavar="NAME", help='their name, or "" to leave them unnamed')
        add("--voices", metavar="DIR", type=Path, required=True, help="the voice library; made if need be")
        add("--force", action="store_true", help="go on although the library's clips disagree")

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_voices.corrections import FILE
        from spkplug_voices.enrolling import enroll

        voices = arguments.voices
        done = enroll(
            arguments.result,
            arguments.speaker,
            arguments.name,
            voices,
            force=arguments.force,
            registry=registry,
        )
        if done.clips:
            log.info(f"Saved {len(done.clips)} clips of {done.name} in {done.clips[0].parent}")
        for path in done.retired:
            log.info(f"Retired a clip that this contradicts, to {path}")
        log.info(f"Added the correction to {voices / FILE}. Run spkplug again to apply it.")
        return 0
