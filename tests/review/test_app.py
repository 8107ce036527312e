"""The app in headless Chromium: each edit, by keyboard where it has a key, and what reaches the disk."""

import re
import subprocess
import sys
import time
from urllib.parse import urlsplit

import attrs
import av
import pytest

import spkplug
import spkplug_edits.people
import spkplug_edits.store
from media_files import beeps, encode, encode_video, seconds_of, write_media
from spkplug import Candidate, Media, Segment, Speaker
from spkplug_edits.records import Followers, Line, Name, Voice
from spkplug_media.store import content_hash
from spkplug_voices.enrolling import Enrolled

expect = pytest.importorskip("playwright.sync_api").expect


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def enter(tab, text):
    expect(tab.locator("[type=text]:focus, textarea:focus")).to_have_count(1)
    tab.keyboard.insert_text(text)
    press(tab, "Enter")


def told(tab, text):
    expect(tab.locator("#message")).to_contain_text(text)


def lines(path):
    result = spkplug.read(path)
    return [(result.labels()[each.speaker], each.text) for each in result.segments]


def shows(tab, path):
    """The page shows the stored lines, which are returned."""
    expect(tab.locator(".turn b, .turn .text")).to_have_text([cell for line in lines(path) for cell in line])
    return lines(path)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def strangers(result):
    """Three unnamed voices, whose ids are their labels."""
    turns = [
        (1, 9, 1, "Good evening."),
        (10, 15, 2, "Hello there."),
        (20, 30, 1, "One two three."),
        (40, 42, 3, "Bye."),
    ]
    segments = tuple(Segment(start, end, f"unknown_{n}", text) for start, end, n, text in turns)
    guesses = {2: (Candidate("Sam Spade", 0.6),)}
    speakers = [
        Speaker(f"unknown_{n}", voice=f"unknown_{n}", candidates=guesses.get(n, ())) for n in (1, 2, 3)
    ]
    return attrs.evolve(result, segments=segments, speakers=tuple(speakers))


def test_naming_one_voice_after_another(visit, serve, store, strangers, markup, assert_plays_from):
    out = store(ep1=strangers, ep2=strangers)
    tab = visit(serve(out / "ep1.json"))
    press(tab, "v")
    assert_plays_from(tab, 20)
    enter(tab, markup)
    assert_plays_from(tab, 10)
    press(tab, "ArrowRight")
    tab.keyboard.type("Kit")
    told(tab, "Sam Spade")
    expect(tab.get_by_label("Name for unknown_3")).to_be_focused()
    enter(tab, " Marlowe")
    told(tab, "Kit Marlowe")
    assert [who for who, _ in shows(tab, out / "ep1.json")] == [markup, "Sam Spade", markup, "Kit Marlowe"]
    assert tab.locator("img, script").count() == 1
    expect(tab.locator("#names option[value='Sam Spade']")).to_have_count(1)
    assert "Kit Marlowe" in (out / "ep1.srt").read_text("utf-8")
    eventually(lambda: "Kit Marlowe" in (out / "index.html").read_text("utf-8"))


def test_each_edit_survives_a_reload_and_is_undone(visit, serve, store, strangers):
    path = store(ep1=strangers) / "ep1.json"
    tab, states = visit(serve(path)), [lines(path)]

    def saved(message):
        told(tab, message)
        states.append(shows(tab, path))
        return states[-1]

    press(tab, "ArrowDown", "3")
    assert saved("Moved")[0] == ("unknown_3", "Good evening.")
    press(tab, "ArrowDown", "ArrowDown", "s", "ArrowRight", "Enter")
    assert saved("Split")[2:4] == [("unknown_1", "One two"), ("unknown_1", "three.")]
    press(tab, "ArrowDown", "m")
    enter(tab, "Ada")
    assert saved("new speaker, Ada")[3] == ("Ada", "three.")
    press(tab, "e", "ControlOrMeta+a")
    enter(tab, "Three & <four>.")
    assert saved("Corrected")[3] == ("Ada", "Three & <four>.")
    press(tab, "Home", "ArrowDown", "c")
    saved("Confirmed")
    expect(tab.locator(".selected .mark")).to_have_text("confirmed")
    tab.get_by_role("button", name="Rename").press("Enter")
    enter(tab, "Ada Lovelace")
    assert saved("Renamed")[3][0] == "Ada Lovelace"
    tab.locator("#speaker-unknown_2").get_by_role("button", name="Merge").press("Enter")
    tab.locator("#speaker-list").select_option(label="Ada Lovelace")
    press(tab, "Enter")
    assert saved("Merged")[1][0] == "Ada Lovelace"
    tab.get_by_role("button", name="Unname").press("Enter")
    assert "Ada Lovelace" not in dict(saved("Unnamed"))
    tab.reload()
    assert shows(tab, path) == states.pop()
    while states:
        with tab.expect_response(tab.url):
            press(tab, "u" if len(states) % 2 else "ControlOrMeta+z")
        told(tab, "Undone")
        assert shows(tab, path) == states.pop()
    expect(tab.locator("#undo")).to_have_count(0)


def test_doubtful_lines_come_first_and_followers_are_shown(
    visit, serve, store, strangers, monkeypatch, assert_plays_from
):
    def taught(result, move, *_):
        """In place of the labeler: the first line follows a move to the second speaker."""
        followers = Followers(Voice("unknown_1", spans=((1, 9),)), move.to, (Line.of(result, 0),), (0.9,))
        return attrs.evolve(move, followers=(followers,) * (move.to.id == "unknown_2")), []

    monkeypatch.setattr(spkplug_edits.store, "taught", taught)
    unsure = [
        attrs.evolve(s, confidence=c) for s, c in zip(strangers.segments, (1, 1, 0.2, 0.6), strict=True)
    ]
    path = store(ep1=attrs.evolve(strangers, segments=tuple(unsure))) / "ep1.json"
    tab, before = visit(serve(path)), lines(path)
    expect(tab.locator("#doubtful")).to_contain_text("2 doubtful lines")
    press(tab, "n")
    assert_plays_from(tab, 20)
    press(tab, "2")
    told(tab, "1 line followed")
    press(tab, "f")
    expect(tab.locator(".selected")).to_have_text("0:01unknown_2Good evening.followed")
    press(tab, "u")
    told(tab, "Undone")
    assert shows(tab, path) == before
    press(tab, "n")
    assert_plays_from(tab, 40)


def test_the_index_names_a_voice_everywhere_and_searches(visit, serve, store, strangers, assert_plays_from):
    out = store(ep1=strangers, ep2=strangers)
    tab = visit(serve(out), viewport={"width": 390, "height": 700}, color_scheme="dark")
    press(tab, "v")
    enter(tab, "Ada Lovelace")
    told(tab, "1 other recording changed too")
    expect(tab.locator("#named .heading")).to_have_text("Ada Lovelace 36 s in 2 recordings")
    press(tab, "ControlOrMeta+z")
    expect(tab.locator("#named")).to_have_count(0)
    assert lines(out / "ep2.json")[0][0] == "unknown_1"
    tab.locator(".guess").click()
    told(tab, "Sam Spade")
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    press(tab, "Escape", "/")
    enter(tab, "sam spade")
    expect(tab.locator(".hit a")).to_have_text(["Hello there."] * 2)
    with tab.expect_download() as download:
        press(tab, "x")
        tab.get_by_role("link", name=re.compile("^csv")).press("Enter")
    assert download.value.path().read_text("utf-8").count("Hello there.") == 2
    tab.get_by_label("Play the line at 0:10").last.click()
    assert_plays_from(tab, 10)
    tab.locator(".hit a").last.click()
    expect(tab.locator("h1, .selected .text")).to_have_text(["ep2", "Hello there."])


def test_a_video_whose_sound_browsers_lack_and_a_turn_without_words(
    visit, serve, store, result, folder, assert_plays_from
):
    with av.open(str(media := folder / "ep.mkv"), "w") as output:
        video, sound = (
            output.add_stream("libvpx", 5, width=32, height=32),
            output.add_stream("wavpack", 8000, layout="mono"),
        )
        output.mux(sorted(encode_video(video, 60) + encode(sound, beeps(8000, seconds=60)), key=seconds_of))
    turns = tuple(attrs.evolve(each, text="") for each in result.segments)
    path = (
        store(ep1=attrs.evolve(result, segments=turns, media=Media(str(media), content_hash(media))))
        / "ep1.json"
    )
    tab = visit(serve(path))
    press(tab, "End", "Enter")
    assert_plays_from(tab, 40)
    expect(tab.locator("#picture")).to_be_visible()
    eventually(lambda: tab.evaluate("picture.currentTime") >= 40)
    tab.evaluate("player.pause(); goTo(45, false)")
    press(tab, "s")
    told(tab, "Split")
    assert spkplug.read(path).turns()[-2:] == [(40, 45, "a"), (45, 50, "a")]
    media.unlink()
    tab.reload()
    expect(tab.locator("#trouble")).to_contain_text("ep.mkv: moved or changed")


def test_another_writer_and_a_server_killed_and_started_again(visit, store, strangers):
    path, servers = store(ep1=strangers) / "ep1.json", []

    def start(port):
        command = [sys.executable, "-m", "spkplug", "review", path, "--no-browser", "--port", str(port)]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return servers[-1].stdout.readline().strip()

    try:
        tab = visit(address := start(0))
        spkplug_edits.store.edit(path, Name(Voice.of(strangers, "unknown_3"), "Kit"))
        press(tab, "ArrowDown", "3")
        told(tab, "Not saved: the results were changed elsewhere")
        press(tab, "3")
        told(tab, "Moved")
        servers[0].kill()
        servers[0].wait()
        press(tab, "2")
        told(tab, "Not saved: the server has stopped")
        tab.goto(start(urlsplit(address).port))
        assert not tab.url.startswith(address)
        assert shows(tab, path)[0] == ("Kit", "Good evening.")
        press(tab, "u")
        told(tab, "Undone: Moved")
        assert shows(tab, path)[0] == ("unknown_1", "Good evening.")
    finally:
        for server in servers:
            server.terminate()
            server.communicate()


def test_a_folder_with_one_result_opens_its_page(visit, serve, store, strangers):
    out = store(ep1=strangers)
    tab = visit(serve(out))
    shows(tab, out / "ep1.json")
    expect(tab.locator("[data-key=i]")).to_have_count(0)


def test_one_button_saves_the_voice_of_someone_who_was_named_from_the_words(
    visit, serve, store, result, folder, monkeypatch
):
    def enroll(result, speaker, name, voices, **options):
        (voices / name).mkdir(parents=True)
        return Enrolled(name, [write_media(voices / name / "clip.wav", beeps(8000, seconds=2), rate=8000)])

    monkeypatch.setattr(spkplug_edits.people, "enroll", enroll)
    tab = visit(serve(store(ep1=result), folder / "voices"))
    tab.get_by_role("button", name="Save voice").click()
    told(tab, "Confirmed the name of Ada Lovelace (28 s of speech). Enrolled 1 clip.")
    expect(tab.get_by_role("button", name="Save voice")).to_have_count(0)
