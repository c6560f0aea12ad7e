"""The page's files, and the guard that keeps other sites away from them and from the car."""

import mimetypes
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Blueprint, Flask, Response, request

from msgs import UserError
from nodes.loopback import is_local

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self' ws://{host}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def make_site(blueprints: list[Blueprint]) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise.
    site = Flask(__name__)
    site.add_url_rule("/", "page", lambda: site.send_static_file("index.html"))
    for blueprint in blueprints:
        site.register_blueprint(blueprint)
    for mistake in (UserError, OSError):
        site.register_error_handler(mistake, lambda error: ({"error": str(error)}, 400))

    @site.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS | {"Content-Security-Policy": _POLICY.format(host=request.host)})
        return response

    return site


def guarded(inner: WSGIApplication) -> WSGIApplication:
    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not _is_ours(environ):
            refusal = Response("The dashboard answers only its own page, on this machine.", 403, _HEADERS)
            return refusal(environ, start_response)
        environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)  # Deflating JPEGs on loopback only burns time.
        return inner(environ, start_response)

    return application


def _is_ours(environ: WSGIEnvironment) -> bool:
    """Another site's `<img>` sends no Origin, but browsers say where it is from. A link to us is fine."""
    foreign = environ.get("HTTP_SEC_FETCH_SITE", "none") not in ("none", "same-origin")
    link = environ.get("PATH_INFO") == "/" and environ.get("HTTP_SEC_FETCH_DEST") == "document"
    return is_local(environ.get("HTTP_HOST", ""), environ.get("HTTP_ORIGIN", "")) and (link or not foreign)
