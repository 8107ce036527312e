"""The shared pages in headless Chromium, opened from disk as a user opens them."""

import shutil

import attrs
import pytest

from media_files import beeps, write_media
from spkplug import Candidate, Evidence, Result, Segment, Speaker
from spkplug_review import Html

expect = pytest.importorskip("playwright.sync_api").expect
PHONE = {"width": 390, "height": 700}


def save(result, folder, name="ep1.html", format=None):
    (path := folder / "out" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text((format or Html()).write(result, path), "utf-8")
    return path


def save_all(results, folder):
    index = folder / "out" / "index.html"
    pages = {save(each, folder, name, Html().with_index(index)): each for name, each in results.items()}
    index.write_text(Html().write_index(pages, index), "utf-8")
    return index


def position(tab):
    return tab.locator("#player").evaluate("player => player.currentTime")


def test_names_confidence_evidence_and_talk_time(visit, result, folder):
    tab = visit(save(result, folder))
    card = tab.locator("#speaker-a")
    for text in ("97% from what is said · spelt by ear", "I am Ada Lovelace. 0:20", "in ep7 at 0:41"):
        expect(card).to_contain_text(text)
    expect(tab.locator("#speaker-S1")).to_contain_text("Perhaps Sam Spade 60%")
    expect(tab.locator("span.total")).to_have_text(["28 s98%", "0.5 s2%"])
    expect(tab.get_by_role("textbox")).to_have_count(0)


def test_clicking_plays_from_there_and_a_sample_stops(visit, result, folder, assert_plays_from):
    tab = visit(save(result, folder))
    tab.get_by_text("Good night.").click()
    assert_plays_from(tab, 40)
    expect(tab.locator(".current")).to_contain_text("Good night.")
    tab.get_by_role("link", name="0:20").click()
    assert_plays_from(tab, 20)
    lane = tab.locator(".track[data-talker='0']")
    lane.click(position={"x": lane.bounding_box()["width"] * 5 / 60, "y": 10})
    assert_plays_from(tab, 5)
    tab.get_by_label("Hear a sample of unknown_1").click()
    assert_plays_from(tab, 10)
    expect(tab.locator("#player")).to_have_js_property("paused", True)
    assert 10.5 <= position(tab) < 20
    expect(tab.locator("#trouble")).to_be_hidden()


def test_the_keyboard_seeks_and_space_pauses_after_enter(visit, result, folder, assert_plays_from):
    tab = visit(save(result, folder))
    press = tab.keyboard.press
    for key in ("Tab", "Tab", "Tab", "ArrowRight", "ArrowRight"):
        press(key)
    assert position(tab) == 10
    tab.locator(".skip").press("Enter")
    for key in ("Tab", "End", "ArrowUp", "Enter"):
        press(key)
    assert_plays_from(tab, 20)
    press("Space")
    expect(tab.locator("#player")).to_have_js_property("paused", True)
    assert position(tab) > 20


def test_on_a_phone_the_transcript_follows_and_pause_stays_in_reach(visit, result, folder):
    segments = [Segment(n / 4, (n + 1) / 4, "S1" if n == 200 else "a", f"Line {n}.") for n in range(240)]
    tab = visit(save(attrs.evolve(result, segments=tuple(segments)), folder), viewport=PHONE)
    tab.get_by_label("Hear a sample of unknown_1").click()
    expect(tab.locator(".current")).to_contain_text("Line 200.")
    assert tab.evaluate("inPanel(current)")
    tab.get_by_role("link", name="0:20").click()
    expect(tab.get_by_text("Line 80.")).to_be_in_viewport()
    tab.evaluate("scrollTo(0, 9999)")
    expect(tab.get_by_label("Play or pause")).to_be_in_viewport(ratio=1)
    assert tab.evaluate("scrollY > 0 && document.documentElement.scrollWidth <= innerWidth")


def test_users_text_stays_text(visit, result, folder, markup):
    evidence = (Evidence(markup, 1, markup),)
    speakers = (
        Speaker(markup, candidates=(Candidate(markup, 0.5, evidence),)),
        Speaker("a", markup, 1, "text", markup, evidence),
    )
    segments = (Segment(0, 1, markup, markup), Segment(0, 1, "a", markup))
    marked = attrs.evolve(result, recording=markup, speakers=speakers, segments=segments)
    path = save(marked, folder)
    index = path.with_name("index.html")
    index.write_text(Html().write_index({path.with_name(markup[2:] + ".html"): marked}, index), "utf-8")
    for tab in (visit(index), visit(path)):
        expect(tab.locator("h3, .guess bdi")).to_have_text([markup] * 3)
        assert tab.locator("img, script").count() == 1
    expect(tab.locator("h1, .turn span, q")).to_have_text([markup] * 5)


def test_moved_media_can_be_chosen_again_but_a_wrong_file_is_noticed(
    visit, result, folder, assert_plays_from
):
    path = save(result, folder)
    moved = shutil.move(result.media.path, folder / "moved.wav")
    tab = visit(path)
    expect(tab.locator("#trouble")).to_contain_text("cannot play ../ep 1%.wav")
    tab.locator("#trouble input").set_input_files(write_media(folder / "other.wav", beeps(seconds=60)))
    expect(tab.locator("#trouble")).to_contain_text("other.wav is not the file that was analysed")
    tab.locator("#trouble input").set_input_files(moved)
    tab.get_by_text("Good night.").click()
    assert_plays_from(tab, 40)
    expect(tab.locator("#trouble")).to_be_hidden()
    write_media(result.media.path, beeps(seconds=20))
    tab.reload()
    expect(tab.locator("#trouble")).to_contain_text("it lasts 0:20, but the analysed one lasted 1:00")


def test_pages_without_audio_times_or_speech(visit, result, folder):
    tab = visit(save(attrs.evolve(result, media=None), folder))
    tab.get_by_text("Good night.").click()
    expect(tab.locator("#now")).to_have_text("0:40")
    tab.goto(save(Result("ep1", (Segment(None, None, "S 1", "Hi."),), (Speaker("S 1"),)), folder).as_uri())
    tab.keyboard.press("ArrowDown")
    expect(tab.locator(".selected")).to_have_text("S 1Hi.")
    tab.goto(save(Result("ep1", duration=5), folder).as_uri())
    expect(tab.locator("main")).to_contain_text("No speech")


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


def test_the_index_and_the_pages_lead_to_each_other(visit, result, folder, assert_plays_from):
    results = {"a #1/ep1.html": result, "b/ep7.html": attrs.evolve(result, recording="ep7")}
    tab = visit(save_all(results, folder))
    expect(tab.locator(".person .heading")).to_have_text(
        ["unknown_1 1.0 s in 2 recordings", "Ada Lovelace 56 s in 2 recordings · spelt by ear"]
    )
    tab.get_by_label("Hear a sample of unknown_1").click()
    assert_plays_from(tab, 10)
    tab.locator("#unnamed").get_by_role("link", name="a #1/ep1").click()
    expect(tab.locator(":target h3")).to_have_text("unknown_1")
    tab.get_by_role("link", name="in ep7 at 0:41").click()
    expect(tab.locator("h1")).to_have_text("ep7")
    expect(tab.locator(".current")).to_contain_text("Good night.")
    tab.get_by_role("link", name="All recordings").click()
    expect(tab.locator("h1")).to_have_text("Who appears where")
