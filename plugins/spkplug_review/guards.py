"""Keep the app to the one browser that was given its address, and refuse oversized requests at once."""

import json
import secrets
from collections.abc import Iterable
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIApplication, WSGIEnvironment

HOST = "127.0.0.1"
LONGEST_ADDRESS = 8192  # Characters of path and query.
LARGEST_BODY = 131_072  # Bytes: room for the longest text, even if JSON escapes every character.

_HEADERS = [
    ("Cache-Control", "no-store"),
    ("Content-Security-Policy", "frame-ancestors 'none'"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
]


@attrs.frozen
class Guarded:
    """Serves `app` under `/SECRET/`. The secret is no cookie, since every port of a host gets its cookies."""

    app: "WSGIApplication"
    port: int
    secret: str = attrs.field(factory=lambda: secrets.token_urlsafe(16), repr=False)

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.port}/{self.secret}/"

    def __call__(self, environ: "WSGIEnvironment", start_response: "StartResponse") -> Iterable[bytes]:
        if refusal := self._refusal(environ):
            start_response(refusal[0], [("Content-Type", "application/json"), *_HEADERS])
            return [json.dumps({"message": refusal[1]}).encode()]
        prefix = f"/{self.secret}"
        inner = environ | {"SCRIPT_NAME": prefix, "PATH_INFO": environ["PATH_INFO"].removeprefix(prefix)}

        def start_with_headers(status: str, headers: list[tuple[str, str]], *_: object) -> object:
            return start_response(status, [*headers, *_HEADERS])

        return self.app(inner, start_with_headers)  # type: ignore[arg-type]

    def _refusal(self, environ: "WSGIEnvironment") -> tuple[str, str] | None:
        host, path = environ.get("HTTP_HOST", ""), environ.get("PATH_INFO", "")
        # Another site can point a name of its own at this machine, so the name counts too.
        if host not in {f"{name}:{self.port}".removesuffix(":80") for name in (HOST, "localhost")}:
            return "403 Forbidden", "This server answers only at the address that `spkplug review` printed."
        from_elsewhere = environ.get("HTTP_SEC_FETCH_SITE") in ("cross-site", "same-site")
        # A link to the address, clicked in a notebook or a web terminal, may open the page.
        opens_page = environ.get("HTTP_SEC_FETCH_DEST") == "document" and environ["REQUEST_METHOD"] == "GET"
        if environ.get("HTTP_ORIGIN", f"http://{host}") != f"http://{host}" or (
            from_elsewhere and not opens_page
        ):
            return "403 Forbidden", "This server does not answer requests from other sites."
        given = path[1:].partition("/")[0].encode(errors="replace")
        if not secrets.compare_digest(given, self.secret.encode()):
            return (
                "403 Forbidden",
                "Open the whole address that `spkplug review` printed. Each start has a new one.",
            )
        if len(path) + len(environ.get("QUERY_STRING", "")) > LONGEST_ADDRESS:
            return "414 URI Too Long", f"An address has at most {LONGEST_ADDRESS:,} characters."
        return None
