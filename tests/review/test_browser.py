"""The pages in headless Chromium, opened from disk as a user opens them."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import attrs
import pytest

from media_files import beeps, write_media
from spkplug import Candidate, Evidence, Media, Result, Segment, Speaker
from spkplug_review import Html

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")

WINDOWS = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)"
MARKUP = """</script><img src=x onerror="document.title='run'"> & <b>'{{ 7*7 }}"""
NAMES = [
    "Ada",
    "Zoë O'Neill",
    'Dwayne "The Rock" J.',
    '"The Rock"',
    "$HOME `echo a` $(echo b); c & d | e > f !! *",
    "D’Arcy ‘x’ “y” 100% %PATH% (2) #1",
    "back\\slash \\",
    "007",
    "李明",
]


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--mute-audio"])


@pytest.fixture
def visit(browser):
    """Open a page. The test fails on any script error, and on any request that leaves the disk."""
    faults, tabs = [], []

    def open_tab(path, **settings):
        tabs.append(tab := browser.new_page(**settings))
        tab.on("pageerror", faults.append)
        tab.on("request", lambda sent: sent.url.startswith(("file:", "blob:")) or faults.append(sent.url))
        tab.add_init_script(
            "addEventListener('seeking', (e) => (window.sought = e.target.currentTime), true)"
        )
        tab.goto(path.as_uri())
        return tab

    yield open_tab
    for tab in tabs:
        tab.close()
    assert faults == []


@pytest.fixture
def folder(tmp_path):
    return tmp_path.resolve() / "Zoë's #1 show"


@pytest.fixture
def result(folder):
    folder.mkdir()
    audio = write_media(folder / "ep 1%.wav", beeps(8000, seconds=60), rate=8000)
    said = Evidence("ep1", 20.0, "I am Ada Lovelace."), Evidence("ep7", 65.0, "Thanks, Ada.")
    return Result(
        "ep1",
        (
            Segment(1, 9, "a", "Good evening."),
            Segment(10, 10.5, "unknown_1", "Hello."),
            Segment(20, 30, "a", "I am Ada Lovelace."),
            Segment(40, 50, "a", "Good night."),
        ),
        (
            Speaker("a", "Ada Lovelace", 0.976, "text", "unknown_2", said),
            Speaker("unknown_1", voice="unknown_1", candidates=(Candidate("Sam Spade", 0.6),)),
        ),
        60,
        Media(str(audio), "hash"),
        extra={"voices": str(folder / "my voices")},
    )


def save(result, folder, name="ep1.html"):
    (path := folder / "out" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(Html().write(result, path), "utf-8")
    return path


def assert_plays_from(tab, time):
    played = "time => Math.abs(window.sought - time) < 0.2 && player.currentTime > sought"
    for _ in range(200):
        if tab.evaluate(played, time):
            return
        tab.wait_for_timeout(50)
    pytest.fail(f"Nothing was played from {time} s.")


def position(tab):
    return tab.locator("#player").evaluate("player => player.currentTime")


def test_names_confidence_evidence_and_talk_time(visit, result, folder):
    tab = visit(save(result, folder))
    card = tab.locator("#speaker-0")
    for text in ("Ada Lovelace", "97% from what is said", "I am Ada Lovelace. 0:20", "in ep7 at 1:05"):
        expect(card).to_contain_text(text)
    expect(tab.locator("span.total")).to_have_text(["28 s98%", "0.5 s2%"])
    expect(tab.locator("#trouble")).to_be_hidden()


def test_clicking_plays_from_there(visit, result, folder):
    tab = visit(save(result, folder))
    tab.get_by_text("Good night.").click()
    assert_plays_from(tab, 40)
    expect(tab.locator(".current")).to_contain_text("Good night.")
    tab.locator(".evidence .time").click()
    assert_plays_from(tab, 20)
    lane = tab.locator(".track[data-talker='0']")
    lane.click(position={"x": lane.bounding_box()["width"] * 5 / 60, "y": 10})
    assert_plays_from(tab, 5)
    expect(tab.locator("#trouble")).to_be_hidden()


def test_a_sample_stops_at_its_end(visit, result, folder):
    tab = visit(save(result, folder))
    tab.get_by_label("Hear a sample of unknown_1").click()
    assert_plays_from(tab, 10)
    expect(tab.locator("#player")).to_have_js_property("paused", True)
    assert 10.5 <= position(tab) < 20


def test_the_keyboard_does_everything(visit, result, folder):
    tab = visit(save(result, folder))
    press = tab.keyboard.press
    for key in ("Tab", "Tab", "Tab", "ArrowRight", "ArrowRight"):
        press(key)
    assert position(tab) == 10
    press("Tab")
    expect(tab.get_by_label("Commands for")).to_be_focused()
    press("Tab")
    expect(tab.get_by_label("Hear a sample of unknown_1")).to_be_focused()
    press("Tab")
    tab.keyboard.type("Kit K")
    expect(tab.locator("#speaker-1 code")).to_contain_text("@10.25 'Kit K'")
    expect(tab.locator("#player")).to_have_js_property("paused", True)
    tab.locator(".skip").press("Enter")
    for key in ("Tab", "End", "ArrowUp", "Enter"):
        press(key)
    assert_plays_from(tab, 20)
    press("k")
    expect(tab.locator("#player")).to_have_js_property("paused", True)


def commands(tab, shell, names):
    tab.locator("#shell").select_option(shell)
    tab.locator("#speaker-0 summary").click()
    for name in names:
        tab.locator("#speaker-0 input").fill(name)
        yield tab.locator("#speaker-0 code").text_content()


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for spkplug is a shell script")
@pytest.mark.parametrize(("shell", "program"), [("posix", "sh"), ("posix", "bash"), ("powershell", "pwsh")])
def test_a_real_shell_passes_the_name_on_unchanged(visit, result, folder, tmp_path, shell, program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    echo = shlex.join(
        [sys.executable, "-SX", "utf8", "-c", "import sys, json; print(json.dumps(sys.argv[1:]))"]
    )
    (stand_in := tmp_path / "spkplug").write_text(f'#!/bin/sh\nexec {echo} "$@"\n')
    stand_in.chmod(0o755)
    lines = commands(visit(save(result, folder)), shell, [*NAMES, "", "-x"])
    (script := tmp_path / "commands.ps1").write_text("\n".join(lines), "utf-8")
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    environment = os.environ | quiet | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    printed = subprocess.check_output([program, script], env=environment, cwd=tmp_path)
    who, voices = [str(folder / "out" / "ep1.json"), "@25.00"], ["--voices", str(folder / "my voices")]
    assert list(map(json.loads, printed.splitlines())) == [
        *(["enroll", *who, name, *voices] for name in [*NAMES, ""]),
        ["enroll", *voices, "--", *who, "-x"],
    ]


def test_windows_commands(visit, result, folder):
    tab = visit(save(attrs.evolve(result, extra={}), folder), user_agent=WINDOWS)
    tab.get_by_text("Perhaps").click()
    expect(tab.locator("#speaker-1 code")).to_contain_text("\\out\\ep1.json' '@10.25' 'Sam Spade' --voices")
    quoted = {"A & B": '"A & B"', "": '""', 'a "b" & %c%': r'^"a \^"b\^" ^& ^%c^%^"', "a b\\": r'"a b\\"'}
    for line, expected in zip(commands(tab, "cmd", quoted), quoted.values(), strict=True):
        assert line.endswith(f'\\out\\ep1.json" @25.00 {expected} --voices voices')


def test_users_text_stays_text(visit, result, folder):
    evidence = (Evidence(MARKUP, 1, MARKUP),)
    speakers = (
        Speaker(MARKUP, candidates=(Candidate(MARKUP, 0.5, evidence),)),
        Speaker("a", MARKUP, 1, "text", MARKUP, evidence),
    )
    segments = (Segment(0, 1, MARKUP, MARKUP), Segment(0, 1, "a", MARKUP))
    marked = attrs.evolve(result, recording=MARKUP, speakers=speakers, segments=segments)
    path = save(marked, folder)
    index = path.with_name("index.html")
    index.write_text(Html().write_index({path.with_name(MARKUP[2:] + ".html"): marked}, index), "utf-8")
    for tab in (visit(index), visit(path)):
        expect(tab.locator("h3")).to_have_text([MARKUP, MARKUP])
        assert tab.locator("img, script").count() == 1
        tab.locator(".guess").click()
        assert shlex.split(tab.locator("code").first.text_content())[3:5] == [MARKUP, MARKUP]
    expect(tab.locator("h1, .turn span, q")).to_have_text([MARKUP] * 5)


def test_moved_media_can_be_chosen_again(visit, result, folder):
    path = save(result, folder)
    moved = shutil.move(result.media.path, folder / "moved.wav")
    tab = visit(path)
    expect(tab.locator("#trouble")).to_contain_text("cannot play ../ep 1%.wav")
    tab.locator("#trouble input").set_input_files(moved)
    tab.get_by_text("Good night.").click()
    assert_plays_from(tab, 40)


def test_pages_without_audio_times_or_speech(visit, result, folder):
    tab = visit(save(attrs.evolve(result, media=None), folder))
    tab.get_by_text("Good night.").click()
    expect(tab.locator("#now")).to_have_text("0:40")
    tab = visit(save(Result("ep1", (Segment(None, None, "S 1", "Hi."),), (Speaker("S 1"),)), folder))
    tab.get_by_role("textbox").fill("Ada")
    expect(tab.locator("code")).to_contain_text("'S 1' Ada --voices voices")
    expect(visit(save(Result("ep1", duration=5), folder)).locator("main")).to_contain_text("No speech")


CONTRASTS = """() => {
    const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    const luminance = (colour) => {
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = Array.from(canvas.getImageData(0, 0, 1, 1).data, (value) => (value / 255) ** 2.2);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const card = luminance(getComputedStyle(document.querySelector(".card")).backgroundColor);
    const texts = document.querySelectorAll(".turn *, h2, h3, .muted, .sure, a");
    return Array.from(texts, (element) => luminance(getComputedStyle(element).color) / card);
}"""


def test_text_is_legible_in_light_and_dark(visit, folder):
    segments = tuple(Segment(n, n + 1, str(n), "Hi.", 0.5) for n in range(10))
    path = save(Result("ep1", segments, tuple(Speaker(str(n), "A", 1) for n in range(10))), folder)
    assert min(visit(path, color_scheme="dark").evaluate(CONTRASTS)) >= 4.5
    assert max(visit(path, color_scheme="light").evaluate(CONTRASTS)) <= 1 / 4.5


def test_of_ten_thousand_turns_only_those_in_view_are_laid_out(visit, result, folder):
    segments = tuple(
        Segment(3 * n, 3 * n + 2, ["a", "unknown_1"][n % 2], f"Line {n}.") for n in range(10_000)
    )
    tab = visit(save(attrs.evolve(result, segments=segments, media=None), folder))
    tab.locator("#seek").press("End")
    expect(tab.locator(".current")).to_contain_text("Line 9999.")
    expect(tab.locator(".current")).to_be_in_viewport()
    laid_out = "rows => rows.filter((row) => row.checkVisibility({ contentVisibilityAuto: true })).length"
    assert tab.locator(".turn").evaluate_all(laid_out) <= 500


def test_the_index_lists_the_unnamed_first_and_leads_to_each_page(visit, result, folder):
    results = {save(result, folder, name): result for name in ("a #1/ep1.html", "b/ep1.html")}
    (index := folder / "out" / "index.html").write_text(Html().write_index(results, index), "utf-8")
    tab = visit(index)
    expect(tab.locator(".person .heading")).to_have_text(
        ["unknown_1 1.0 s in 2 recordings", "Ada Lovelace 56 s in 2 recordings"]
    )
    tab.get_by_label("Hear a sample of unknown_1").click()
    assert_plays_from(tab, 10)
    tab.get_by_role("textbox").fill("Sam")
    words = shlex.split(tab.locator("code").text_content())
    assert words[2:5] == [str(folder / "out" / "a #1" / "ep1.json"), "@10.25", "Sam"]
    tab.locator("#unnamed").get_by_role("link", name="a #1/ep1").click()
    expect(tab.locator(":target h3")).to_have_text("unknown_1")
