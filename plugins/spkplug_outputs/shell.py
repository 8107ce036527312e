"""Commands for the user to run next."""

import os
import shlex


def command_line(*words: object) -> str:
    """`spkplug` and these words, quoted for this system's shell."""
    safe = [
        f".{os.sep}{word}" if isinstance(word, os.PathLike) and str(word).startswith("-") else str(word)
        for word in words
    ]
    if os.name == "nt":  # PowerShell reads a bare @ as an operator, so all but plain words are quoted.
        return "spkplug " + " ".join(word if word.lstrip("-").isalnum() else f'"{word}"' for word in safe)
    return shlex.join(["spkplug", *safe])
