import hashlib
import logging
import random
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import attrs
import pytest

from spkplug import UnavailableError, UsageError
from spkplug_media import downloads
from spkplug_media.downloads import Pretrained

WEIGHTS = random.Random(0).randbytes(300_000)
MODEL = Pretrained("m.onnx", "org/repo", "abc", "onnx/m.onnx", 300_000, hashlib.sha256(WEIGHTS).hexdigest())
RESOURCE = "/org/repo/resolve/abc/onnx/m.onnx"


class Hub(BaseHTTPRequestHandler):
    """Answers as `server.plan` says, one entry for each request; the last entry repeats."""

    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers["Range"]))
        plan = server.plan.pop(0) if len(server.plan) > 1 else server.plan[0]
        server.released.wait(plan.get("delay", 0))
        first = int(self.headers["Range"][6:-1]) if self.headers["Range"] and plan.get("ranges", True) else 0
        body = plan.get("body", WEIGHTS)[first:]
        self.send_response(plan.get("status", 206 if first else 200))
        self.send_header("Location", "/storage")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: plan.get("cut")])
        server.released.wait(plan.get("stall", 0))

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.plan, server.requests, server.released = [{}], [], threading.Event()
        server.handle_error = lambda *_: None
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for name in ("HF_HUB_OFFLINE", "http_proxy", "all_proxy", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.upper(), raising=False)
        monkeypatch.setenv("HF_ENDPOINT", server.address)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("SPKPLUG_CACHE", str(tmp_path / "cache"))
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def unused_address():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def test_a_file_is_announced_and_fetched_once_at_its_revision(hub, caplog):
    caplog.set_level(logging.INFO, "spkplug")
    hub.plan = [{"status": 302, "body": b""}, {}]
    assert [MODEL.path().read_bytes() for _ in range(2)] == [WEIGHTS] * 2
    assert hub.requests == [(RESOURCE, None), ("/storage", None)]
    assert caplog.messages[0].startswith("Downloading m.onnx (300.0 kB) from org/repo on 127.0.0.1:")
    assert caplog.messages[1:] == [f"m.onnx: {percent}% of 300.0 kB" for percent in (25, 50, 75, 100)]


@pytest.mark.parametrize("body", [WEIGHTS[::-1], b"<html>Log in</html>", WEIGHTS * 2], ids=len)
def test_a_wrong_file_is_not_kept(hub, body):
    hub.plan = [{"body": body}]
    with pytest.raises(UnavailableError, match="wrong SHA-256"):
        MODEL.path()
    assert not list(MODEL.cached.parent.glob("m.onnx*"))


@pytest.mark.parametrize("ranges", [True, False])
def test_a_dropped_connection_resumes_now_or_in_the_next_run(hub, ranges):
    hub.plan = [{"cut": 1000}, {"cut": 5000}, {"status": 503}, {"ranges": ranges}]
    with pytest.raises(UnavailableError, match="HTTP 503"):
        MODEL.path()
    assert MODEL.path().read_bytes() == WEIGHTS
    assert [wanted for _, wanted in hub.requests] == [None, "bytes=1000-", "bytes=6000-", "bytes=6000-"]


def test_a_damaged_part_from_an_earlier_run_is_fetched_again(hub):
    hub.plan = [{"body": WEIGHTS[::-1], "cut": 1000}, {"status": 503}, {}]
    with pytest.raises(UnavailableError):
        MODEL.path()
    assert MODEL.path().read_bytes() == WEIGHTS


def test_a_refusal_gives_its_cause_after_one_request(hub, unused_address, monkeypatch):
    hub.plan = [{"status": 403}]
    with pytest.raises(UnavailableError, match=r"m\.onnx.*HTTP 403 Forbidden.*SPKPLUG_MODELS"):
        MODEL.path()
    assert len(hub.requests) == 1
    monkeypatch.setenv("HF_ENDPOINT", unused_address.replace("//", "//ada:secret@"))
    with pytest.raises(UnavailableError, match=r"connection to 127\.0\.0\.1:\d+ failed.*refused"):
        MODEL.path()


@pytest.mark.parametrize("plan", [{"delay": 60}, {"cut": 0, "stall": 60}])
def test_a_silent_hub_is_waited_for_once_for_all_files(hub, monkeypatch, plan):
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.5)
    hub.plan = [plan]
    for model in (MODEL, attrs.evolve(MODEL, file_name="other.onnx")):
        with pytest.raises(UnavailableError, match="timed out"):
            model.path()
    assert len(hub.requests) == 1


def test_a_large_file_may_be_slow_to_start_but_only_on_a_hub_that_answers(hub, monkeypatch):
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr(downloads, "_LARGE_BYTES", 1000)
    hub.plan = [{"status": 404}, {"delay": 0.7}, {"delay": 60}]
    assert MODEL.path().read_bytes() == WEIGHTS
    with pytest.raises(UnavailableError, match=r"no answer for 0\.5 s"):
        attrs.evolve(MODEL, file_name="other.onnx").path()


def test_the_next_run_tries_a_silent_hub_again(hub, monkeypatch):
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.5)
    hub.plan = [{"delay": 60}, {}]
    with pytest.raises(UnavailableError, match="timed out"):
        MODEL.path()
    assert fetch_in_another_process().wait() == 0
    assert MODEL.cached.read_bytes() == WEIGHTS


def fetch_in_another_process():
    script = f"from spkplug_media.downloads import Pretrained; {MODEL!r}.path()"
    return subprocess.Popen([sys.executable, "-c", script])


def test_two_processes_share_one_download(hub):
    hub.plan = [{"delay": 1}]
    assert [each.wait() for each in [fetch_in_another_process() for _ in range(2)]] == [0, 0]
    assert len(hub.requests) == 1 and MODEL.cached.read_bytes() == WEIGHTS


def test_a_proxy_is_used(hub, unused_address, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", unused_address)
    monkeypatch.setenv("HTTP_PROXY", hub.address)
    assert MODEL.path().read_bytes() == WEIGHTS
    assert hub.requests == [(unused_address + RESOURCE, None)]


def test_offline_mode_and_a_full_disk_send_no_request(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=400_000))
    with pytest.raises(UnavailableError, match=r"needs 500\.0 kB of disk space.*400\.0 kB free"):
        MODEL.path(extra_space=200_000)
    monkeypatch.setenv("HF_HUB_OFFLINE", "true")
    with pytest.raises(UnavailableError, match="HF_HUB_OFFLINE is set"):
        MODEL.path()
    assert not hub.requests


@pytest.mark.parametrize(
    "place", ["models/m.onnx", "cache/networks/m.onnx", "hub/models--org--repo/snapshots/abc/onnx/m.onnx"]
)
def test_a_file_on_this_computer_is_used_as_it_is(hub, tmp_path, monkeypatch, place):
    (tmp_path / "models").mkdir()
    monkeypatch.setenv("SPKPLUG_MODELS", str(tmp_path / "models"))
    (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / place).write_bytes(b"another export")
    assert MODEL.path() == tmp_path / place and not hub.requests


def test_an_unwritable_cache_does_not_prevent_a_download(hub, tmp_path):
    (tmp_path / "cache").touch()
    assert [MODEL.path().read_bytes() for _ in range(2)] == [WEIGHTS] * 2
    assert len(hub.requests) == 1


def test_a_models_folder_that_does_not_exist_is_an_error_even_with_a_cached_file(hub, tmp_path, monkeypatch):
    MODEL.path()
    monkeypatch.setenv("SPKPLUG_MODELS", str(tmp_path / "modles"))
    with pytest.raises(UsageError, match="modles, which does not exist"):
        MODEL.path()
