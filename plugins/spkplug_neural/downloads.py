"""Find the two pretrained networks: in `SPKPLUG_MODELS`, in the cache, or once from the hub."""

import os
import shutil
from pathlib import Path

import attrs

from spkplug import OutputError, UnavailableError, cache_folder
from spkplug.files import atomic_write

CONNECT_SECONDS = 4


@attrs.frozen
class Pretrained:
    file_name: str
    repository: str
    revision: str
    hub_path: str

    def path(self) -> Path:
        cached = cache_folder() / "networks" / self.file_name
        if (folder := os.environ.get("SPKPLUG_MODELS")) and Path(folder, self.file_name).is_file():
            return Path(folder, self.file_name)
        if cached.is_file():
            return cached
        downloaded = self._download()
        try:  # With a copy of our own, later runs need not even import the hub's client.
            with downloaded.open("rb") as source, atomic_write(cached) as copy:
                shutil.copyfileobj(source, copy)
        except OutputError:
            return downloaded
        return cached

    def _download(self) -> Path:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
        from huggingface_hub import hf_hub_download

        try:
            return Path(
                hf_hub_download(
                    self.repository,
                    self.hub_path,
                    revision=self.revision,
                    token=False,
                    etag_timeout=CONNECT_SECONDS,
                )
            )
        except Exception as error:  # The client's errors share no base class.
            raise UnavailableError(
                f"{self.file_name} could not be downloaded. Get {self.hub_path} from the Hugging Face "
                f"repository {self.repository}, save it under that first name in a folder, and set "
                "SPKPLUG_MODELS to the folder."
            ) from error


SEGMENTATION = Pretrained(
    "pyannote-segmentation-3.0.onnx",
    "onnx-community/pyannote-segmentation-3.0",
    "733a93b6473d019a773298e08cefa686894b1854",
    "onnx/model.onnx",
)
_CAMPPLUS = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
SPEAKER = Pretrained(
    _CAMPPLUS, "csukuangfj/speaker-embedding-models", "0743f301363dec56491a490f6d6cbc9d67f9a3bf", _CAMPPLUS
)
