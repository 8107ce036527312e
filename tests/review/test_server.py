"""The app's server: its guards, its limits, and what it answers to requests that no page would send."""

import http.client
import json
import re
import shutil
import socket
from urllib.parse import quote, urlsplit

import attrs
import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

import spkplug
from spkplug import Speaker
from spkplug.cli.main import main
from spkplug_edits.history import edits_of
from spkplug_review.guards import LARGEST_BODY
from spkplug_review.requests import line_key


@attrs.frozen
class Client:
    address: str

    def ask(self, target="", method="GET", body=None, **headers):
        """A `target` that starts with a slash has no secret."""
        parts = urlsplit(self.address)
        connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=60)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, target if target.startswith("/") else parts.path + target, body, named)
        with connection.getresponse() as response:
            return response.status, response.read(), response.headers

    def page(self, target=""):
        status, body, _ = self.ask(target)
        assert status == 200
        return body.decode()

    @property
    def key(self):
        return re.search(r'href="(\w+)" data-name="ep1"', self.page())[1]

    def edit(self, target, fields, **headers):
        revision = re.search(r'data-revision="(\w+)"', self.page(target))[1]
        body = json.dumps({"revision": revision} | fields)
        status, answer, _ = self.ask(target, "POST", body, Content_Type="application/json", **headers)
        return status, json.loads(answer)["message"]


@pytest.fixture
def out(store, result):
    return store(ep1=result, ep2=result)


@pytest.fixture
def client(serve, out):
    return Client(serve(out))


NAMING = {"action": "name", "speaker": "S1", "name": "Sam"}


def test_only_its_own_address_and_origin_are_answered(client, out):
    parts, key = urlsplit(client.address), client.key
    assert parts.hostname == "127.0.0.1"
    for target in ("/", f"/{key}", f"/x/{key}.wav", parts.path[:-2] + "/", "/%C3%A9/"):
        assert client.ask(target)[0] == 403
    strangers = [
        {"Host": f"other.example:{parts.port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://other.example"},
        {"Origin": f"http://127.0.0.1:{parts.port + 1}"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "iframe"},
        {"Sec_Fetch_Site": "same-site"},
    ]
    for headers in strangers:
        assert (client.ask(f"{key}.wav", **headers)[0], client.edit(key, NAMING, **headers)[0]) == (403, 403)
    assert not edits_of(spkplug.read(out / "ep1.json"))
    assert client.ask(Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")[0] == 200
    assert client.edit(key, NAMING, Origin=f"http://{parts.netloc}")[0] == 200
    assert client.ask()[2]["Content-Security-Policy"] == "frame-ancestors 'none'"


def test_no_other_file_is_served(serve, client, store, out, result, folder):
    key = client.key
    for target in (
        "ep1.json",
        "ep1.html",
        ".spkplug-manifest",
        "../ep%201%25.wav",
        "static/x",
        f"{key}.video",
    ):
        assert client.ask(target)[0] == 404
    assert Client(serve(out / "ep2.json")).ask(key)[0] == 404
    (private := folder / "notes.mp4").write_text("private words")
    store(ep1=attrs.evolve(result, media=attrs.evolve(result.media, path=str(private))))
    for target in (f"{key}.wav", f"{key}.video"):
        status, body, _ = client.ask(target)
        assert (status, b"moved or changed" in body) == (422, True)


def test_ranges_of_the_audio(client):
    audio = f"{client.key}.wav"
    status, body, headers = client.ask(audio, Range="bytes=1920000-")
    assert (status, len(body), headers["Content-Range"]) == (206, 44, "bytes 1920000-1920043/1920044")
    assert client.ask(audio, Range="bytes=0-3")[1] == b"RIFF"
    assert client.ask(audio, Range="bytes=1920044-")[0] == 416


def test_requests_past_a_limit_are_refused(client):
    key, as_json = client.key, {"Content_Type": "application/json"}
    # The body is announced but never sent, so the answer cannot have waited for it.
    assert client.ask(key, "POST", Content_Length=str(LARGEST_BODY + 1), **as_json)[0] == 413
    assert client.ask("find?name=" + "a" * 9000)[0] == 414
    assert client.ask("find?name=" + "a" * 201)[0] == 400
    assert client.edit(key, NAMING | {"name": "a" * 201}) == (
        400,
        "The name is too long: it may have 200 characters.",
    )
    for body in ("[" * 50_000, "[]", "{", "9" * 5000):
        assert client.ask(key, "POST", body, **as_json)[0] == 400
    assert client.ask(key, "POST", "{}", Content_Type="text/plain")[0] == 415


def test_an_edit_from_an_outdated_page_changes_nothing(client, out, result):
    key = client.key
    assert client.edit(key, NAMING | {"revision": "0"})[0] == 409
    assert client.edit(key, {"action": "confirm", "line": line_key(0, result.segments[1])})[0] == 400
    assert not edits_of(spkplug.read(out / "ep1.json"))


def test_with_a_library_only_a_rename_reaches_other_recordings(serve, store, result, folder):
    (voices := folder / "voices" / "Ada Lovelace").mkdir(parents=True)
    shutil.copy(result.media.path, voices / "clip.wav")
    shutil.copytree(voices, voices.with_name("Kit Marlowe"))
    ada = Speaker("a", "Ada Lovelace", 1, "voice", "Ada Lovelace")
    known = attrs.evolve(result, speakers=(ada, result.speakers[1]))
    out = store(ep1=known, ep2=known)
    client = Client(serve(out, voices.parent))
    key = client.key
    assert '<option value="Kit Marlowe">' in client.page(key)
    for action, name, elsewhere in [
        ("rename", "Ada King", "Ada King"),
        ("name", "Mary Somerville", "Ada King"),
    ]:
        status, message = client.edit(key, {"action": action, "speaker": "a", "name": name})
        assert status == 200, message
        assert [spkplug.read(out / f"ep{n}.json").speakers[0].name for n in (1, 2)] == [name, elsewhere]
        assert voices.with_name("Ada King").is_dir()


def test_every_format_is_exported_without_a_local_path(client, folder):
    for page in (client.key, "find?name=ada+lovelace"):
        links = re.findall(r'<a href="([^"]+)" download>', client.page(page))
        assert len(links) > 10
        for link in links:
            status, body, headers = client.ask(link.replace("&amp;", "&"))
            assert (status, headers["Content-Disposition"][:10]) == (200, "attachment"), body
            assert body
            assert str(folder.parent).encode() not in body


def test_a_long_result_has_the_same_line_in_the_index_from_the_cache(serve, store, result):
    out = store(ep1=attrs.evolve(result, segments=result.segments * 600), ep2=result)
    (out / "broken.json").write_text('{"format": "spkplug"}')
    first, second = (Client(serve(out)).page() for _ in range(2))
    assert first == second
    for text in (
        "56 s in 2 recordings",
        "2 recordings · 2 min 0 s · 1 named, 1 unnamed",
        "Sam Spade",
        "spelt by ear",
    ):
        assert text in first


def test_any_request_gets_a_clear_answer_and_leaves_a_sound_result(client, out, result):
    key, before = client.key, spkplug.read(out / "ep1.json")
    text = st.text(st.characters(), max_size=12)
    junk = st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), text, st.lists(text, max_size=2))

    def mostly(*values):
        return st.sampled_from([*values * 3, None]).flatmap(
            lambda value: junk if value is None else st.just(value)
        )

    edits = st.fixed_dictionaries(
        {
            "action": mostly("name", "rename", "merge", "move", "confirm", "split", "reword", "undo"),
            "line": mostly(*(line_key(*each) for each in enumerate(before.segments)), "9" * 99, "-1"),
            "name": mostly("Sam", "", "Ada Lovelace", "unknown_1", "a\ud800\0"),
            "text": mostly("New words.", "", "\n"),
            "word": mostly(1, 0, -1, 10**30),
            "into": mostly("a", "S1"),
            "recording": mostly(key),
        },
        optional={"speaker": mostly("a", "S1", "a", "S1"), "ms": mostly(5000, 25_000, -1, 10**400)},
    )
    places = st.sampled_from(["", key, f"{key}/", f"{key}.wav", "find?name=", "find?text=", "find/csv?text="])
    ranges = st.from_regex(r"bytes=-?[0-9]{0,8}-[0-9]{0,4}(,0-1)?", fullmatch=True)
    saved = []

    @seed(16)
    @settings(max_examples=80, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from([key, key, ""]), edits, places, st.binary(max_size=6), ranges)
    def check(target, fields, place, suffix, span):
        status, message = client.edit(target, fields)
        assert status in (200, 400, 422), message
        saved.append(status == 200)
        assert client.ask(place + quote(suffix, safe=""), Range=span)[0] in (200, 206, 400, 404, 416, 422)

    check()
    assert 10 < sum(saved) < len(saved)
    while edits_of(spkplug.read(out / "ep1.json")):
        assert client.edit(key, {"action": "undo"})[0] == 200
    assert spkplug.read(out / "ep1.json") == before


def test_the_command_says_what_is_wrong(out, folder, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        cases = {
            "Choose another": [out, "--port", taken.getsockname()[1]],
            "a port is a number": [out, "--port", 70000],
            "no such file": [folder / "absent"],
            "not a result": [out / "ep1.srt"],
            "not a folder": [out, "--voices", out / "ep1.srt"],
        }
        for message, arguments in cases.items():
            assert main(["review", "--no-browser", *map(str, arguments)]) in (1, 2)
            assert message in capsys.readouterr().err
