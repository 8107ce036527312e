"""The app's addresses. None of them takes a path: a result goes by its key, and its media by the result."""

import io
import itertools
import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from flask import Flask, Response, abort, jsonify, make_response, redirect, request, send_file
from flask.typing import ResponseReturnValue
from markupsafe import escape
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from spkplug import Result, SpkplugError, UsageError
from spkplug.errors import described
from spkplug_edits.store import Change
from spkplug_media.recorded import audio_of
from spkplug_review.display import count
from spkplug_review.downloads import exported, found_file
from spkplug_review.editor import Editor
from spkplug_review.guards import LARGEST_BODY
from spkplug_review.playback import Wave
from spkplug_review.requests import EditRequest
from spkplug_review.views import VIDEO_SUFFIXES, Views

log = logging.getLogger("spkplug")

_STALE = "the results were changed elsewhere. This page now shows them as they are, so try again."


def create_app(editor: Editor) -> Flask:
    archive, views = editor.archive, Views(editor.archive)
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_BODY
    app.register_error_handler(Exception, _failure)

    def result_of(key: str) -> Result:
        if key not in archive.paths:
            abort(404)
        return archive.result(key)

    def index_html(followed: Sequence[int] = ()) -> str:
        return views.index(
            editor.index_steps[-1][1].summary if editor.index_steps else None, "all" in request.args
        )

    def answer(
        keys: list[str], act: Callable[[EditRequest], Change], draw: Callable[[Sequence[int]], str]
    ) -> Response:
        """Make an edit unless the page is out of date, and send the page as it then is."""
        asked = _edit_request()
        with editor.lock:
            if asked.text("revision") != archive.revision(keys):
                return make_response(jsonify(message=_STALE, page=draw(())), 409)
            change = act(asked)
            return jsonify(message=_report(change), page=draw(change.followed))

    @app.get("/")
    def index() -> ResponseReturnValue:
        with editor.lock:
            archive.scan()
            return _page(index_html()) if archive.has_index else redirect(next(iter(archive.paths)))

    @app.post("/")
    def edit_index() -> Response:
        return answer(list(archive.paths), editor.edit_index, index_html)

    @app.get("/<string(length=16):key>")
    def recording(key: str) -> Response:
        with editor.lock:
            result_of(key)
            return _page(views.recording(key))

    @app.post("/<string(length=16):key>")
    def edit_recording(key: str) -> Response:
        if key not in archive.paths:
            abort(404)
        return answer([key], partial(editor.edit_recording, key), partial(views.recording, key))

    @app.get("/<string(length=16):key>.wav")
    def audio(key: str) -> Response:
        return _ranged(Wave.of(result_of(key)))

    @app.get("/<string(length=16):key>.video")
    def video(key: str) -> Response:
        media = (result := result_of(key)).media
        if not media or Path(media.path).suffix.lower() not in VIDEO_SUFFIXES:
            abort(404)
        audio_of(result)  # It refuses any file but the analysed one.
        return send_file(media.path, "video/mp4", download_name=key, etag=False)

    @app.get("/<string(length=16):key>/<format>")
    def export(key: str, format: str) -> Response:
        return _download(*exported(result_of(key), archive.paths[key], format, archive.registry))

    @app.get("/find")
    def search() -> Response:
        return _page(views.search(*_query()))

    @app.get("/find/<format>")
    def export_search(format: str) -> Response:
        name, text = _query()
        return _download(
            *found_file(views.found(name, text, words=True), name or text, format, archive.registry)
        )

    return app


def _edit_request() -> EditRequest:
    try:
        return EditRequest.of(request.get_json())
    except RecursionError:
        raise UsageError("An edit is a flat JSON object.") from None


def _report(change: Change) -> str:
    others = len(change.written) - 1
    also = [f"{count(others, 'other recording')} changed too."] if others > 0 else []
    return " ".join(dict.fromkeys([change.summary, *also, *change.notices]))


def _query() -> tuple[str, str]:
    asked = EditRequest({"name": "", "text": ""} | request.args.to_dict())
    return asked.text("name").strip(), asked.text("text").strip()


def _page(html: str) -> Response:
    return Response(html.encode(errors="replace"), mimetype="text/html")


def _download(name: str, content: bytes) -> Response:
    name = "".join(each if each.isprintable() and each not in "/\\" else "_" for each in name)
    return send_file(io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name)


def _ranged(wave: Wave) -> Response:
    span = request.range.range_for_length(wave.size) if request.range else (0, wave.size)
    if span is None:
        return Response(status=416, headers={"Content-Range": f"bytes */{wave.size}"})
    start, stop = span
    parts = wave.read(start, stop)
    first = next(parts, b"")  # A file that cannot be decoded fails now, while that can still be said.
    response = Response(itertools.chain([first], parts), mimetype="audio/wav")
    response.content_length, response.accept_ranges = stop - start, "bytes"
    if request.range:
        response.status_code = 206
        response.headers["Content-Range"] = f"bytes {start}-{stop - 1}/{wave.size}"
    return response


def _failure(error: Exception) -> Response:
    """A sentence for the page's script or for its reader, and never a traceback."""
    if isinstance(error, RequestEntityTooLarge):
        status, message = 413, f"An edit has at most {LARGEST_BODY:,} bytes."
    elif isinstance(error, HTTPException):
        status, message = error.code or 400, str(error.description)
    elif isinstance(error, SpkplugError):
        status, message = 400 if isinstance(error, UsageError) else 422, str(error)
    else:
        status, message = 500, f"spkplug failed: {described(error)}"
        log.error(message)
    if request.method == "GET" and request.accept_mimetypes.best == "text/html":
        return make_response(_page(f"<!doctype html><title>spkplug</title><p>{escape(message)}"), status)
    return make_response(jsonify(message=message), status)
