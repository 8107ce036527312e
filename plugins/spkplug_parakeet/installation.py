"""Find the built model, in `SPKPLUG_MODELS` or in the cache, or build it once."""

import logging
import shutil
from functools import lru_cache
from pathlib import Path

from spkplug import ModelError, UnavailableError, cache_folder
from spkplug_media.downloads import Pretrained, models_folder
from spkplug_parakeet.model import Model

NAME = "parakeet-tdt-0.6b-v3"
# Raise the number when the graphs change.
BUILT = f"{NAME}-int8-1"
BUILT_BYTES = 700 * 10**6
_SOURCE = "nvidia/parakeet-tdt-0.6b-v3", "541d1f99c6b0c3cd0b11a95167540bb8edefd82b"
CHECKPOINT = Pretrained(
    f"{NAME}.safetensors",
    *_SOURCE,
    "model.safetensors",
    2_508_311_120,
    "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11",
)
TOKENIZER = Pretrained(
    f"{NAME}.tokenizer.json",
    *_SOURCE,
    "tokenizer.json",
    1_159_960,
    "bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91",
)


def built_model() -> Path:
    """The model's folder. It appears only once it is whole and has passed its check."""
    if (models := models_folder()) and (models / BUILT).is_dir():
        return models / BUILT
    folder = cache_folder() / "networks" / BUILT
    if not folder.is_dir():
        from filelock import FileLock

        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_name(f"{BUILT}.lock")):
                if not folder.is_dir():
                    _install(folder)
        except OSError as error:
            raise UnavailableError(
                f"{folder}: the Parakeet model cannot be built here ({error.strerror or error}). "
                "Set SPKPLUG_CACHE to a folder with 3.3 GB free."
            ) from error
    return folder


def _install(folder: Path) -> None:
    from spkplug_parakeet.building import build, check

    partial = folder.with_name(f"{BUILT}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    # The small file comes first, to learn at once whether the hub answers.
    tokenizer, checkpoint = TOKENIZER.path(), CHECKPOINT.path(extra_space=BUILT_BYTES)
    logging.getLogger("spkplug").warning(f"Building the 8-bit Parakeet model in {folder}, once.")
    partial.mkdir()
    try:
        build(checkpoint, tokenizer, partial)
        check(partial)
        partial.rename(folder)
    except (KeyError, ValueError) as error:
        raise ModelError(
            f"{checkpoint} or {tokenizer.name} is damaged, or of another model. Delete both and run again."
        ) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    for download in CHECKPOINT.cached, TOKENIZER.cached:
        download.unlink(missing_ok=True)


@lru_cache(maxsize=1)
def loaded(folder: Path) -> Model:
    try:
        return Model(folder)
    except Exception as error:  # onnxruntime's errors share no base class.
        raise ModelError(
            f"{folder}: the model cannot be loaded ({error}). Delete the folder and run again."
        ) from error
