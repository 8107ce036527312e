"""`spkplug enroll`."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from spkplug import Command, Registry

log = logging.getLogger("spkplug")


class EnrollCommand(Command):
    """Enrol a speaker of a result in the voice library, so that every later run names them.

    It cuts clips of the speaker and records a correction. The result itself changes at the next run;
    `spkplug edit RESULT.json name` enrols a speaker and changes the result at once.

    examples:
      spkplug enroll out/ep.json unknown_2 "Ada Lovelace" --voices voices/
      spkplug enroll out/ep.json @1:23 "Charles Babbage" --voices voices/
    """

    name = "enroll"
    position = 40

    def configure(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("result", metavar="RESULT.json", type=Path, help="A result of `spkplug run`.")
        add("speaker", metavar="SPEAKER", help="An id, a name, or a time at which they talk, such as @1:23.")
        add("name", metavar="NAME", help='Their name. An empty "" leaves them unnamed.')
        add("--voices", metavar="DIR", type=Path, required=True, help="The voice library, new or existing.")
        add("--force", action="store_true", help="Enrol the speaker although the audio contradicts the name.")

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_voices.corrections import FILE
        from spkplug_voices.enrolling import enroll
        from spkplug_voices.layout import library_in

        path, voices = arguments.result, library_in(arguments.voices)
        done = enroll(
            path, arguments.speaker, arguments.name, voices, force=arguments.force, registry=registry
        )
        if done.clips:
            log.info(f"Saved {len(done.clips)} clips of {done.name} in {done.clips[0].parent}")
        for each in done.retired:
            log.info(f"Retired a clip that this contradicts, to {each}")
        log.info(
            f"The correction is in {voices / FILE}. To apply it, run:\n  {_rerun(path, voices, registry)}"
        )
        return 0


def _rerun(path: Path, voices: Path, registry: Registry) -> str:
    """The command that wrote the result, with this library. If that is not on record, one that will do."""
    from spkplug import read
    from spkplug_outputs.manifest import Manifests
    from spkplug_outputs.shell import command_line

    if not (words := Manifests().command_of(path)):
        media = read(path, registry=registry).media
        words = ["run", Path(media.path) if media else "INPUT", "-o", path]
        words += ["--track", str(media.track)] if media and media.track else []
    if "--voices" in words:
        del words[(at := words.index("--voices")) : at + 2]
    return command_line(*words, "--voices", voices)
