"""What `-o` and `--format` mean together."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from spkplug import Components, Format, UsageError
from spkplug_media.folders import is_media

# Someone who names such a file wants that file, and not a folder of JSON by that name. Three letters may
# also be a slip for a format's own.
_FILE_SUFFIX = re.compile(
    r"(?i)\.([a-z]{3}|7z|dfxp|docm|dotx|epub|fcpxml|gz|jpeg|json5|jsonl|markdown|ndjson|numbers|pages|parquet"
    r"|pptx|sami|sqlite|text|toml|ttml|xhtml|xlsb|xlsm|xlsx|yaml)"
)


def choose_formats(
    path: Path | None, asked: Sequence[str | Format], components: Components, is_folder: bool = False
) -> tuple[Sequence[Format], bool]:
    """The formats to write, with their companions, and whether `path` is the file of the first."""
    registry = components.registry
    installed = registry.of_kind("format").values()
    classes = [registry.find("format", each) if isinstance(each, str) else type(each) for each in asked]
    if unwritable := [each.name for each in classes if not each.can_write()]:
        raise UsageError(f"The format {unwritable[0]} can be read but not written.")
    named: list[type[Format]] = []
    if path and not (is_folder or path.is_dir()):
        named = _by_name(path, installed)
        writers = [each for each in named if each.can_write()]
        if not writers and (named or is_media(path) or _FILE_SUFFIX.fullmatch(path.suffix)):
            suffixes = sorted({each.suffixes[0] for each in installed if each.can_write()})
            raise UsageError(
                f"-o {path}: spkplug cannot write {path.suffix}. It writes {', '.join(suffixes)}. "
                "For a folder of that name, end it with /."
            )
        if named and len(set(classes)) > 1:
            raise UsageError(f"-o {path} is one file. For several formats, give a folder.")
        if named and classes and path.suffix.lower() not in (".txt", ".json", *classes[0].suffixes):
            raise UsageError(f"-o {path} and --format {classes[0].name} disagree. Drop one of them.")
        classes = classes or writers[:1]
    if path and not classes:
        classes = [registry.find("format", components.default("format"))]
    if not path and len(set(classes)) > 1:
        raise UsageError("Several formats cannot share standard output. Give a folder with -o.")
    names = [each.name for each in classes] + [name for each in classes if path for name in each.companions]
    instances = {each.name: each for each in asked if not isinstance(each, str)}
    formats = components.create_each(Format, [instances.get(name, name) for name in dict.fromkeys(names)])
    return formats, bool(named)


def _by_name(path: Path, formats: Iterable[type[Format]]) -> list[type[Format]]:
    """The formats that a file's name may mean, the likeliest first: ep.podcast.json is not plain JSON."""
    name = path.name.lower()
    fitting = [each for each in formats if name.endswith(each.suffixes)]
    return sorted(fitting, key=lambda each: -len(each.suffixes[0]) * name.endswith(each.suffixes[0]))
