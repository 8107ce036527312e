"""The `html` format: a page for each recording, and an index of several."""

import hashlib
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from spkplug import Format, Result
from spkplug_review import display
from spkplug_review.people import Recording, people
from spkplug_review.talk import length, talkers

if TYPE_CHECKING:
    from jinja2 import Environment

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("shells.js", "enroll.js", "player.js", "recording.js")


@attrs.frozen(kw_only=True, slots=False)
class Html(Format):
    """A page to read, hear and correct in a browser. Writes the JSON too."""

    name = "html"
    suffixes = (".html",)
    companions = ("json",)

    def write(self, result: Result, destination: Path | None = None) -> str:
        page = _real(destination or Path(f"{result.recording}.html"))
        recording = Recording(0, page, result, talkers(result))
        return _render(
            "recording.html",
            page=page,
            recording=recording,
            duration=length(result),
            by_id={talker.speaker.id: talker for talker in recording.talkers},
        )

    def write_index(self, results: Mapping[Path, Result], destination: Path) -> str:
        recordings = [
            Recording(number, _real(page), results[page], talkers(results[page]))
            for number, page in enumerate(sorted(results))
        ]
        everyone = people(recordings)
        return _render(
            "index.html",
            page=_real(destination),
            recordings=recordings,
            duration=sum(map(length, results.values())),
            unnamed=[person for person in everyone if not person.appearances[0][1].speaker.name],
            named=[person for person in everyone if person.appearances[0][1].speaker.name],
        )


def _real(page: Path) -> Path:
    """Links count their `..` from the folder that the page really lies in."""
    return page.parent.resolve() / page.name


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    script = "".join((_ASSETS / name).read_text("utf-8") for name in _SCRIPTS)
    environment.globals.update(
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        timeline_width=display.TIMELINE_WIDTH,
    )
    environment.filters.update(
        amount=display.amount,
        cells=display.cells,
        clock=display.clock,
        counted=display.count,
        lane=display.lane,
        length_of=length,
        sureness=display.sureness,
        ticks=display.ticks,
        title_from=display.title,
        url_from=display.relative_url,
    )
    return environment
