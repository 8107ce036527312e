"""CPU seconds to write and to use the page of a long recording, and the index of a large archive.

    python tests/benchmarks/report_page.py

The results are made up: 10,000 turns by 50 speakers, and 5,000 recordings of 5.
"""

import random
import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from spkplug import Result, Segment, Speaker
from spkplug_review import Html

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


def measure(browser, path, write, action=None):
    start = time.process_time()
    path.write_text(write(), "utf-8")
    print(f"{path.name}: written in {time.process_time() - start:.2f}, {path.stat().st_size / 1e6:.1f} MB")
    tab = browser.new_page()
    session = tab.context.new_cdp_session(tab)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy():
        tab.evaluate(PAINTED)
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    tab.goto(path.as_uri())
    print(f"  opened in {(opened := busy()):.2f}")
    if action:
        tab.evaluate(action)
        print(f"  a jump to the middle takes {busy() - opened:.2f}")


def main():
    long = made_up(1, 10_000, 50)
    jump = "seek.value = seek.max / 2; seek.dispatchEvent(new Event('input'))"
    with tempfile.TemporaryDirectory() as name, sync_playwright() as driver:
        page, index = Path(name, "page.html"), Path(name, "index.html")
        archive = {Path(name, f"ep{n}.html"): made_up(n, 20, 5) for n in range(5000)}
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        measure(browser, page, lambda: Html().write(long, page), jump)
        measure(browser, index, lambda: Html().write_index(archive, index))


if __name__ == "__main__":
    main()
