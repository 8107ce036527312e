"""Listen on this computer alone, until the user stops the command."""

import gc
import logging
import signal
import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager

from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from spkplug import UsageError
from spkplug_review.archive import Archive
from spkplug_review.editor import Editor
from spkplug_review.guards import HOST, Guarded
from spkplug_review.routes import create_app

log = logging.getLogger("spkplug")


class _QuietHandler(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: object) -> None:
        """A line for each request would fill the terminal, and repeat the secret."""


@contextmanager
def listening(archive: Archive, port: int = 0) -> Iterator[tuple[BaseWSGIServer, str]]:
    """A server that is ready to serve, and its address. Leaving waits for the edit in progress."""
    if not 0 <= port < 2**16:
        raise UsageError(f"--port {port}: a port is a number from 1 to 65535.")
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise UsageError(f"--port {port}: {error.strerror}. Choose another, or leave --port out.") from error
    editor = Editor(archive)
    app = Guarded(create_app(editor), listener.getsockname()[1])
    with listener, make_server(HOST, app.port, app, True, 1, _QuietHandler, fd=listener.fileno()) as server:
        try:
            yield server, app.address
        finally:
            with editor.lock:
                editor.catch_up()


def serve(archive: Archive, port: int, open_browser: bool) -> None:
    with listening(archive, port) as (server, address):
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        gc.set_threshold(100_000)  # A result is many small records with no cycles: searching them is wasted.
        print(address, flush=True)
        log.info("Every change is saved at once. Press Ctrl+C to stop.")
        if open_browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()  # It returns at Ctrl+C.
