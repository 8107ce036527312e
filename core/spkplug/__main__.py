"""The `spkplug` program: set up the process, then hand over to the command line."""

import gc
import os


def main() -> int:
    # Workers share out the cores, so BLAS's own threads would only spin. This must precede numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # What the imports make lives until the end, so the collector need never look at it.
    gc.disable()
    from spkplug.cli.main import main as command_line
    from spkplug.registry import default_registry

    registry = default_registry()
    gc.freeze()
    gc.set_threshold(10_000)  # A transcript is many small objects and no cycles.
    gc.enable()
    try:
        return command_line(registry=registry)
    finally:
        gc.freeze()  # Nor at the rest on the way out.


if __name__ == "__main__":
    raise SystemExit(main())
