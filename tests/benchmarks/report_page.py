"""Time the review app and the shared pages on a long recording and on large archives.

    python tests/benchmarks/report_page.py [app] [pages]

The results are made up, but for the hour that is edited: that is the demo scene 60 times over, with its
words, analysed by the default extractor. Each figure is in CPU seconds, of the server and of the page's main
thread, with the wall time beside it.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import attrs
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

import spkplug
from spkplug import Result, Segment, Speaker, Word
from spkplug.cli.main import main as command
from spkplug_formats import Json
from spkplug_review import Html

sys.path.insert(0, str(Path(__file__).parents[1]))
from media_files import write_media

DEMO = Path(__file__).parents[2] / "examples" / "demo"
LINE = "A sentence of the length that people say in one breath, give or take a word. "
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def made_up(number, turns, speakers):
    choose = random.Random(number)
    cast = tuple(
        Speaker(f"s{n}", f"Person {n}" if n % 2 else None, 0.95, "voice", f"unknown_{number * n}")
        for n in range(speakers)
    )
    segments = (Segment(4 * n, 4 * n + 3, choose.choice(cast).id, LINE * (1 + n % 2)) for n in range(turns))
    return Result(f"ep{number}", tuple(segments), cast, 4 * turns)


class Stopwatch:
    def __init__(self, browser, server=None):
        self.tab, self.server = browser.new_page(), server
        self.session = self.tab.context.new_cdp_session(self.tab)
        self.session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def read(self):
        self.tab.evaluate(PAINTED)
        metrics = self.session.send("Performance.getMetrics")["metrics"]
        page = next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
        return np.array([sum(self.server.cpu_times()[:2]) if self.server else 0, page, time.perf_counter()])

    @contextmanager
    def timing(self, what):
        before = self.read()
        yield self.tab
        server, page, wall = self.read() - before
        print(
            f"{what}: server {server:.2f} + page {page:.2f} = {server + page:.2f} (wall {wall:.2f})",
            flush=True,
        )


@contextmanager
def opened(browser, source, what):
    arguments = [sys.executable, "-m", "spkplug", "review", source, "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            watch = Stopwatch(browser, psutil.Process(server.pid))
            print(f"{what}: the server starts in {watch.read()[0]:.2f}")
            with watch.timing("  the page opens") as tab:
                tab.goto(address)
            yield watch
        finally:
            server.terminate()


def edited(watch, what, *keys):
    time.sleep(2)  # The server writes the shared index in the meantime.
    with watch.timing(f"  {what}") as tab:
        for key in keys:
            tab.keyboard.press(key)
        tab.wait_for_selector("#message:not(.muted)")
    print(f"    {tab.text_content('#message')}")


def an_hour(folder):
    scene, cues = spkplug.Audio(DEMO / "scene.opus").samples(), spkplug.read(DEMO / "scene.srt").segments
    shifts = np.arange(60) * len(scene) / spkplug.SAMPLE_RATE
    lines = [with_words(cue, shift) for shift in shifts for cue in cues]
    (folder / "words.json").write_text(Json().write(Result("hour", tuple(lines))), "utf-8")
    write_media(folder / "hour.mp3", np.tile(scene, 60), "libmp3lame")
    outputs = ["-o", folder / "hour", "--format", "html", "--format", "srt"]
    command(list(map(str, ["run", folder / "hour.mp3", "--transcript", folder / "words.json", *outputs])))
    return folder / "hour" / "hour.json"


def time_recording(browser, path):
    with opened(browser, path, f"An hour of {len(spkplug.read(path).segments):,} lines") as watch:
        with watch.timing("  a seek to 0:55:00 plays") as tab:
            tab.evaluate("goTo(3300)")
            tab.evaluate("new Promise((done) => player.addEventListener('seeked', done))")
        tab.keyboard.press("k")
        tab.keyboard.press("ArrowDown")
        edited(watch, "a move", "2")
        edited(watch, "another move", "3")
        edited(watch, "an undo", "u")
        tab.keyboard.press("s")
        edited(watch, "a split", "Enter")


def with_words(line, shift=0):
    times = np.linspace(line.start, line.end, len(line.text.split()) + 1) + shift
    words = tuple(map(Word, line.text.split(), times[:-1], times[1:]))
    return attrs.evolve(line, start=times[0], end=times[-1], words=words)


def time_archive(browser, folder, turns):
    """Ten different results with timed words, each stored 100 times. A stranger is in two recordings."""
    (out := folder / f"archive-{turns}").mkdir()
    for kind in range(10):
        result = made_up(1, turns + kind, 5)
        text = Json().write(attrs.evolve(result, segments=tuple(map(with_words, result.segments))))
        for number in range(kind, 1000, 10):
            (out / f"ep{number}.json").write_text(
                text.replace("unknown_", f"unknown_{number // 2}0"), "utf-8"
            )
    with opened(browser, out, f"1,000 results of about {turns} lines, the first time"):
        pass
    with opened(browser, out, "The same again") as watch:
        watch.tab.fill(".naming input >> nth=1", "Ada Lovelace")
        edited(watch, "naming a voice", "Enter")
        with Stopwatch(browser, watch.server).timing("  a search") as tab:
            tab.goto(watch.tab.url + "find?name=Person+1&text=breath")


def time_page(browser, path, write):
    start = time.process_time()
    path.write_text(write(), "utf-8")
    print(f"{path.name}: written in {time.process_time() - start:.2f}, {path.stat().st_size / 1e6:.1f} MB")
    with (watch := Stopwatch(browser)).timing("  it opens") as tab:
        tab.goto(path.as_uri())
    return watch


def time_pages(browser, folder):
    long, page, index = made_up(1, 10_000, 50), folder / "page.html", folder / "index.html"
    with time_page(browser, page, lambda: Html().write(long, page)).timing("  a jump to the middle") as tab:
        tab.evaluate("seek.value = seek.max / 2; seek.dispatchEvent(new Event('input'))")
    archive = {folder / f"ep{n}.html": made_up(n, 20, 5) for n in range(5000)}
    time_page(browser, index, lambda: Html().write_index(archive, index))


def main(parts):
    with tempfile.TemporaryDirectory() as name, sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--mute-audio", "--disable-gpu"]
        )
        if "app" in parts:
            time_recording(browser, an_hour(Path(name)))
            for turns in (35, 200):
                time_archive(browser, Path(name), turns)
        if "pages" in parts:
            time_pages(browser, Path(name))


if __name__ == "__main__":
    main(sys.argv[1:] or ["app", "pages"])
