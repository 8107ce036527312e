"""`spkplug edit` and `spkplug find`."""

import logging
from argparse import Action, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from spkplug import Command, Registry

log = logging.getLogger("spkplug")

_SPEAKER = "An id, a name, or a time at which they talk, such as @83.5 or @1:23."
_LINE = "A time in the line, such as @83.5 or @1:23, or its number, such as '#12'."


class _Joined(Action):
    """An action's last operand takes all the words that are left, so it needs no quotes."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: Any = None) -> None:
        setattr(namespace, self.dest, " ".join(values))


class EditCommand(Command):
    """Mend a result: name a voice, move a line, correct the words, or undo.

    Each edit rewrites the result and the files that were written with it, and `spkplug run` keeps it.

    examples:
      spkplug edit out/ep.json name unknown_2 "Ada Lovelace" --voices voices/
      spkplug edit out/ep.json move @1:23 "Charles Babbage"
      spkplug edit out/ep.json merge unknown_4 "Ada Lovelace"
      spkplug edit out/ep.json undo
    """

    name = "edit"
    position = 20

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("result", metavar="RESULT.json", type=Path, help="A result of `spkplug run`.")
        actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action", required=True)

        def action(name: str, purpose: str, *operands: tuple[str, str, str]) -> ArgumentParser:
            own = actions.add_parser(name, help=purpose, description=purpose)
            for number, (dest, metavar, meaning) in enumerate(operands, 1):
                rest: dict[str, Any] = {"nargs": "+", "action": _Joined} if number == 2 else {}
                own.add_argument(dest, metavar=metavar, help=meaning, **rest)
            return own

        speaker, line = ("speaker", "SPEAKER", _SPEAKER), ("line", "@TIME", _LINE)
        name = action("name", "Name or rename a voice.", speaker, ("name", "NAME", 'An empty "" unnames it.'))
        name.add_argument(
            "--voices",
            metavar="DIR",
            type=Path,
            help="Enrol the voice in this library. If it has a name already, rename that person everywhere.",
        )
        name.add_argument(
            "--only-here",
            action="store_true",
            help="The voice is someone else, so leave the person whose name it had as they are.",
        )
        target = ("speaker", "SPEAKER", f"{_SPEAKER} A new name makes a new speaker.")
        move = action(
            "move", "Give a line to another speaker. Lines that sound like it follow.", line, target
        )
        move.add_argument("--voices", metavar="DIR", type=Path, help="Spell a new name as this library does.")
        action("confirm", "Say that a line has the right speaker, so that it never changes.", line)
        into = ("into", "SPEAKER", "The speaker who gets the lines.")
        action("merge", "Give all the lines of the first speaker to the second.", speaker, into)
        split = action("split", "Split a line in two.", line)
        split.add_argument(
            "words",
            metavar="WORDS",
            nargs="*",
            action=_Joined,
            help="The words that start the new line (default: at @TIME).",
        )
        action("text", "Correct the words of a line.", line, ("text", "TEXT", "The whole line, corrected."))
        action("undo", "Take back the last edit, with all that followed from it.")
        action("history", "List the edits.")
        action("doubtful", "List the lines to check first.")

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_edits.terminal import run_edit

        run_edit(arguments, registry)
        return 0


class FindCommand(Command):
    """List where a person speaks in many results, or write their lines or their audio to one file.

    examples:
      spkplug find "Ada Lovelace" out/
      spkplug find "Ada Lovelace" out/ --text "analytical engine" -o ada.csv
      spkplug find "Ada Lovelace" out/ -o ada.wav
    """

    name = "find"
    position = 35

    def configure(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", metavar="NAME", help='A name or a speaker\'s id. An empty "" means anybody.')
        add("results", metavar="RESULTS", nargs="+", type=Path, help="JSON results, or folders of them.")
        add("--text", metavar="WORDS", help="Keep only the lines that have all these words.")
        add("--format", metavar="F", help="Write the lines in this format; `spkplug list` shows the formats.")
        add("-o", "--output", metavar="PATH", type=Path, help="Write to this file. A .wav joins the audio.")
        add("--force", action="store_true", help="Replace a file that was edited, or is not from spkplug.")

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_edits.export import run_find

        return run_find(arguments, registry)
