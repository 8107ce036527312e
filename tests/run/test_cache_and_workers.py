import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import attrs
import pytest

import spkplug
from spkplug_media.workers import Workers
from tone_voices import Tones, cli, record, run, run_all, tone_registry


@attrs.frozen(kw_only=True, slots=False)
class Counted(Tones):
    model = "one"

    def analyze(self, audio, threads=1):
        ANALYSES.append(audio)
        return super().analyze(audio)

    def fingerprint(self):
        return self.model


ANALYSES = []


def analyses_for(path, extractor):
    ANALYSES.clear()
    spkplug.analyze(path, extractor)
    return len(ANALYSES)


def entries(home):
    return set((home.parent / "cache").rglob("*.npz"))


def test_the_key_is_the_content_the_options_and_the_model(home, monkeypatch):
    monkeypatch.setattr("spkplug_media.store.QUICK_TO_HASH", 0)
    path = record(home / "ep.wav", 5)
    assert analyses_for(path, Counted()) == 1
    path = path.rename("moved.wav")
    assert analyses_for(path, Counted()) == 0
    assert analyses_for(path, Counted(floor=2.0)) == 1
    times = path.stat()
    record(path, 10)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert analyses_for(path, Counted()) == 1
    monkeypatch.setattr(Counted, "model", "two")
    assert analyses_for(path, Counted()) == 1


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:-2000] + b"1" + b[-1999:]])
def test_a_damaged_entry_is_rebuilt(home, damage):
    path = record(home / "ep.wav", 5, 10)
    first = run(path, extractor=Counted())
    for entry in (home.parent / "cache").rglob("*.*"):
        entry.write_bytes(damage(entry.read_bytes()))
    assert [analyses_for(path, Counted()) for _ in range(2)] == [1, 0]
    assert run(path, extractor=Counted()) == first


def test_the_cache_is_bounded_but_keeps_what_this_batch_needs(home, monkeypatch):
    run(record(home / "old.wav", 5))
    run(record(home / "new/a.wav", 10))
    for entry in entries(home):
        os.utime(entry, (0, 0))
    before = entries(home)
    record(home / "new/b.wav", 15)
    monkeypatch.setenv("SPKPLUG_CACHE_GB", "0")
    run_all("new")
    assert (len(entries(home)), len(entries(home) & before)) == (2, 1)


def test_a_cache_that_cannot_be_written_only_costs_time(home, monkeypatch):
    media = record(home / "ep.wav", 5)
    monkeypatch.setenv("SPKPLUG_CACHE", str(media / "cache"))
    assert len(run(media).segments) == 1


def archive(home):
    for number in range(6):
        record(
            home / f"shows/{number}.wav",
            5,
            (10 + number % 3, f"I am Guest No{number % 3}."),
            subtitles=".srt",
        )


def written(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.json")}


def test_workers_give_the_same_output_and_outlive_a_file_that_kills_them(home, monkeypatch, capsys):
    class Fatal(Tones):
        def analyze(self, audio, threads=1):
            if audio.path.stem == "fatal":
                os._exit(1)
            return super().analyze(audio)

    archive(home)
    assert cli("run", "shows", "-o", "one", "--jobs", "1") == 0
    monkeypatch.setenv("SPKPLUG_CACHE", str(home / "another"))
    record(home / "shows/fatal.wav", 5)
    registry = tone_registry(Fatal)
    assert cli("run", "shows", "-o", "two", "--jobs", "2", registry=registry) == 1
    assert "fatal.wav: the process working on it died" in capsys.readouterr().err
    assert written("one") == written("two")
    assert len(written("two")) == 6


@pytest.fixture
def cluster(home):
    """A real scheduler and two worker processes, on loopback."""
    distributed = pytest.importorskip("distributed")
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=0, scheduler_port=0, silence_logs=50, **local) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(sys.path),
            "SPKPLUG_CACHE": str(home / "far"),
        }
        workers = [subprocess.Popen(command, env=environment, cwd=home.parent) for _ in range(2)]
        try:
            scheduler.wait_for_workers(2, timeout=120)
            yield scheduler.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_midway_gives_the_local_results(home, cluster):
    address, workers = cluster
    marker = home / "killed"

    class Unlucky(Tones):
        def analyze(self, audio, threads=1):
            if audio.path.stem == "3" and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
            return super().analyze(audio)

    archive(home)
    assert cli("run", "shows", "-o", "near") == 0
    assert cli("run", "shows", "-o", "remote", "--scheduler", address, registry=tone_registry(Unlucky)) == 0
    assert [worker.poll() is None for worker in workers].count(True) == 1
    assert written("remote") == written("near")


def test_light_thread_safe_work_runs_side_by_side_and_keeps_its_order():
    both = threading.Barrier(2, timeout=10)

    def work(item, threads):
        both.wait()
        return 12 // item

    *done, failed = Workers(2).map(work, [1, 2, 3, 0], "", heavy=False, thread_safe=True)
    assert done == [12, 6, 4]
    assert "ZeroDivisionError" in str(failed)
