from pathlib import Path

import spkplug
from tone_voices import cli, labels

ADA, BEN, CY = 5, 10, 20
LIKE_ADA = {ADA: 1.0, CY: 0.9}  # The clustering takes this voice for Ada's, although it is not.


def edit(*arguments, result="out/ep.json"):
    assert cli("edit", result, *arguments) == 0
    return who(result)


def who(path="out/ep.json"):
    return labels(spkplug.read(path))


def files_in(*folders):
    """All that they hold but locks and manifests."""
    paths = (path for folder in folders for path in Path(folder).rglob("*"))
    kept = (path for path in paths if not path.name.endswith(("lock", "manifest")))
    return {path: path.is_file() and path.read_bytes() for path in kept}
