"""Find a Whisper model in CTranslate2's format: in a folder, in the hub's cache, or once from the hub."""

import logging
import os
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from spkplug import ModelError, UnavailableError

FILES = ("model.bin", "config.json", "tokenizer.json")


def require_library() -> None:
    if find_spec("faster_whisper") is None:
        raise UnavailableError("The transcriber whisper needs faster-whisper: pip install 'spkplug[whisper]'")


def model_folder(model: str) -> Path:
    """`model` is a folder, one of faster-whisper's names, or a repository on the hub."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = _from_hub(model)
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise UnavailableError(
            f"The Whisper model {model} lacks {', '.join(missing)}. Convert it with "
            "ct2-transformers-converter --copy_files tokenizer.json preprocessor_config.json, "
            "and give the new folder as transcriber.model."
        )
    return folder


def _from_hub(model: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from faster_whisper import available_models, download_model

    if model not in available_models() and (model.count("/") != 1 or model.startswith((".", "/", "~"))):
        names = ", ".join(available_models())
        raise UnavailableError(
            f"transcriber.model={model} is no folder, no repository, and none of: {names}."
        )
    with suppress(OSError):
        cached = Path(download_model(model, local_files_only=True))
        if all((cached / name).is_file() for name in FILES):
            return cached
    logging.getLogger("spkplug").warning(f"Downloading the Whisper model {model} from huggingface.co, once.")
    try:
        return Path(download_model(model, use_auth_token=False))
    except Exception as error:  # The client's errors share no base class.
        raise UnavailableError(
            f"The Whisper model {model} could not be downloaded from huggingface.co. Try again, or give "
            "a folder that holds it: --set transcriber.model=FOLDER."
        ) from error


@lru_cache(maxsize=1)
def loaded(model: str, threads: int) -> Any:
    from faster_whisper import WhisperModel

    folder = model_folder(model)
    try:
        return WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)
    except Exception as error:  # The tokenizer raises a bare Exception.
        raise ModelError(
            f"{folder}: the Whisper model is damaged ({error}). Delete it and get it again."
        ) from error
