"""Give one result its stored edits, and write it in place of the recording's earlier one."""

from collections.abc import Collection
from pathlib import Path

import attrs

from spkplug import Result
from spkplug_edits.rerun import StoredEdits
from spkplug_edits.stored import is_result
from spkplug_outputs.outputs import Outputs
from spkplug_run.earlier import EarlierResults, check_no_words_are_lost, retire
from spkplug_run.places import origin_of
from spkplug_run.records import Job


@attrs.frozen
class Publisher:
    """One for each run. `places` are those of all its jobs, folded."""

    outputs: Outputs
    edits: StoredEdits
    earlier: EarlierResults
    places: Collection[str]

    def write(self, job: Job, result: Result, lacks_words: bool) -> tuple[Result, list[str]]:
        """The result as it was written, and notices. `lacks_words` says that nothing could give it any."""
        outputs, notices = self.outputs, list[str]()
        if not (base := outputs.base(job.place)) or outputs.joined is not None:
            if outputs.path and not is_result(job.path):  # A result has its edits in it already.
                result, notices = self.edits.borrowed(result, outputs.path.parent / f"{job.place}.json")
            outputs.write(job.place, result)
            return result, notices
        origin, stored = origin_of(job, result, outputs.manifests, self.earlier.cache), Path(f"{base}.json")
        old = self.earlier.files_of(origin, stored, self.places) if origin and not is_result(job.path) else {}
        if lacks_words and not outputs.force:
            check_no_words_are_lost(
                [*(path for _, path in outputs.destinations(job.place)), *old], outputs.manifests
            )
        with self.edits.applied(result, stored) as (result, notices):
            outputs.write(job.place, result, origin, old.values())
        if old and origin:  # Only now does it show which of them are another copy's.
            old = {k: v for k, v in old.items() if not self.earlier.is_a_copy_s(k, origin, stored)}
        if old:
            notices.append(f"its result has moved from {next(iter(old)).with_suffix('')} to {base}.")
        return result, notices + retire(old, stored, outputs, self.edits)
