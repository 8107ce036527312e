"""A network on onnxruntime."""

import os
from pathlib import Path
from typing import Any

from spkplug import Floats


def _onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read at import; the call below is for Windows.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def runtime_version() -> str:
    return str(_onnxruntime().__version__)


class Network:
    """Any number of threads may call it, and each call keeps to one core. `notes` is the file's metadata."""

    def __init__(self, source: Path | bytes, optimise: bool = True) -> None:
        onnxruntime = _onnxruntime()
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1
        settings.log_severity_level = 4
        settings.enable_mem_pattern = False  # It would keep a plan and a buffer for every clip length.
        settings.enable_cpu_mem_arena = False  # Each network would keep its own peak.
        if not optimise:  # The 8-bit graphs gain nothing, and would take twice as long to load.
            settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(source, settings, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.notes: list[tuple[str, str]] = list(self._session.get_modelmeta().custom_metadata_map.items())

    def __call__(self, *inputs: Floats) -> Floats:
        return self.outputs(*inputs)[0]

    def outputs(self, *inputs: Floats) -> list[Floats]:
        return list(self._session.run(None, dict(zip(self._inputs, inputs, strict=True))))
