import shutil
import threading
from contextlib import ExitStack
from pathlib import Path

import attrs
import pytest

from media_files import beeps, write_media
from spkplug import Candidate, Evidence, Format, Media, Result, Segment, Speaker, default_registry
from spkplug_media.store import content_hash
from spkplug_outputs.outputs import Outputs
from spkplug_review.archive import Archive
from spkplug_review.server import listening

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
NOTE_SEEKS = "addEventListener('seeking', (e) => (window.sought = e.target.currentTime), true)"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    playwright.expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--mute-audio"])


@pytest.fixture
def visit(browser):
    """Open a file or an address. The test fails on any script error, and on any request to another site."""
    faults, tabs = [], []

    def open_tab(place, **settings):
        url = place if isinstance(place, str) else place.as_uri()
        own = ("blob:", "file:" if url.startswith("file:") else "http://127.0.0.1:")
        tabs.append(tab := browser.new_page(**settings))
        tab.on("pageerror", faults.append)
        tab.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        tab.add_init_script(NOTE_SEEKS)
        tab.goto(url)
        return tab

    yield open_tab
    for tab in tabs:
        tab.close()
    assert faults == []


@pytest.fixture
def assert_plays_from():
    def check(tab, time):
        played = "time => Math.abs(window.sought - time) < 0.2 && player.currentTime > sought"
        for _ in range(400):
            if tab.evaluate(played, time):
                return
            tab.wait_for_timeout(50)
        pytest.fail(f"Nothing was played from {time} s.")

    return check


@pytest.fixture
def markup():
    return """</script><img src=x onerror="document.title='run'"> & <b>'{{ 7*7 }}"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path.resolve() / "Zoë's #1 show"


@pytest.fixture
def result(folder):
    folder.mkdir()
    audio = write_media(folder / "ep 1%.wav", beeps(8000, seconds=60), rate=8000)
    said = Evidence("ep1", 20.0, "I am Ada Lovelace."), Evidence("ep7", 41.0, "Thanks, Ada.")
    return Result(
        "ep1",
        (
            Segment(1, 9, "a", "Good evening."),
            Segment(10, 10.5, "S1", "Hello."),
            Segment(20, 30, "a", "I am Ada Lovelace."),
            Segment(40, 50, "a", "Good night."),
        ),
        (
            Speaker("a", "Ada Lovelace", 0.976, "text", "unknown_2", said, spelt_by_ear=True),
            Speaker("S1", voice="unknown_1", candidates=(Candidate("Sam Spade", 0.6),)),
        ),
        60,
        Media(str(audio), content_hash(audio)),
    )


@pytest.fixture
def store(folder):
    """Write results as `run` does, with a page, subtitles and an index, and give the output folder."""

    def write(**results):
        registry, out = default_registry(), folder / "out"
        formats = [registry.create(Format, name) for name in ("json", "srt", "html")]
        outputs = Outputs(out, formats, registry=registry)
        assert not outputs.plan({Path(name): Path(name) for name in results})
        for name, result in results.items():
            outputs.write(Path(name), attrs.evolve(result, recording=name))
        outputs.finish()
        return out

    return write


@pytest.fixture
def serve():
    """Start the app on a free port of this machine, and give its address."""
    with ExitStack() as stack:

        def start(source, voices=None):
            server, address = stack.enter_context(listening(Archive.open(source, voices, default_registry())))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return address

        yield start
