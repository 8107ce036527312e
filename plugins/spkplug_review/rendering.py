"""Fill the templates, which the shared pages and the app have in common."""

import hashlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spkplug import Result
from spkplug_align.audio_clock import audio_time, on_audio_clock
from spkplug_review import display
from spkplug_review.people import Recording, people

if TYPE_CHECKING:
    from jinja2 import Environment

_ASSETS = Path(__file__).with_name("assets")
_REMEMBERED_LINES = 30_000
_PAGE_SCRIPTS = ("player.js", "recording.js", "index.js")
_APP_SCRIPTS = (*_PAGE_SCRIPTS, "morph.js", "saving.js", "naming.js", "lines.js")


def recording_page(result: Result, recording: Recording, index: str | None, **app: Any) -> str:
    """`index` is the index's URL, if there is one. `app` holds what the app's controls show."""
    spans, played = defaultdict(list), on_audio_clock(result)
    for start, end, speaker in played.turns():
        if end > start:
            spans[speaker].append((start, end))
    by_id = {talker.speaker.id: (talker.number, talker.label) for talker in recording.talkers}
    values = {"recording": recording, "index": index, "spans": spans, "by_id": by_id}
    return render("recording.html", app, result=played, audio_time=partial(audio_time, result), **values)


def index_page(recordings: Sequence[Recording], **app: Any) -> str:
    everyone = people(recordings)
    named = [person for person in everyone if person.is_named]
    unnamed = [person for person in everyone if not person.is_named]
    return render("index.html", app, recordings=recordings, named=named, unnamed=unnamed)


def render(template: str, app: dict[str, Any], **values: Any) -> str:
    script, digest = _script(_APP_SCRIPTS if app else _PAGE_SCRIPTS)
    return _environment().get_template(template).render(values, app=app, script=script, script_hash=digest)


@cache
def _script(names: Sequence[str]) -> tuple[str, str]:
    """The page's only script, and the hash by which its content security policy admits it."""
    script = '"use strict";\n' + "".join((_ASSETS / name).read_text("utf-8") for name in names)
    return script, b64encode(hashlib.sha256(script.encode()).digest()).decode()


@cache
def _environment() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals["timeline_width"] = display.TIMELINE_WIDTH
    environment.filters.update(
        amount=display.amount,
        cells=display.cells,
        clock=display.clock,
        counted=display.count,
        lane=display.lane,
        percent=display.percent,
        ticks=display.ticks,
    )
    # An edit changes few lines of a long transcript, so the rest need no drawing again.
    line = vars(environment.get_template("parts.html").module)["line"]
    environment.globals["line"] = lru_cache(_REMEMBERED_LINES)(lambda *fields: line(*fields))
    return environment
