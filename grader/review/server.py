"""The server and its guards: loopback only, a secret in the address, no other host or origin."""

import logging
import secrets
import socket
from collections.abc import Iterable, Sequence
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from flask import Flask, Response, g, jsonify, request
from werkzeug.serving import BaseWSGIServer, make_server
from werkzeug.utils import redirect
from werkzeug.wrappers import Request

from grader.errors import InputError
from grader.results.decisions import ConflictError
from grader.results.report import render
from grader.review import forms, pages
from grader.review.session import ReviewSession

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIApplication, WSGIEnvironment

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    # Each page adds its own policy, which allows one script and nothing from elsewhere.
    "Content-Security-Policy": "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def open_server(
    folder: Path, reviewer: str, port: int, earlier: Sequence[Path] = ()
) -> tuple[BaseWSGIServer, str]:
    """A server that is listening, and its address. Port 0 is any that is free."""
    token = secrets.token_urlsafe(24)
    app = _guarded(_app(ReviewSession(folder, reviewer, earlier)), token)
    # The log of requests would bury the address, and repeat its secret.
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}. It may be in use: leave out --port to get a free one."
        ) from error
    with listener:
        port = listener.getsockname()[1]
        server = make_server(_LOOPBACK, port, app, threaded=True, fd=listener.fileno())
    return server, f"http://{_LOOPBACK}:{port}/{token}/"


def _app(session: ReviewSession) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 2**20
    app.register_blueprint(pages.routes)
    app.register_blueprint(forms.routes)

    @app.before_request
    def begin() -> None:
        g.session = session
        session.refresh()

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(InputError)
    @app.errorhandler(ConflictError)
    def explain(error: Exception) -> tuple[Response | str, int]:
        if request.method == "POST":
            return jsonify(message=str(error)), 409 if isinstance(error, ConflictError) else 400
        return render("review/problem.html", None, session.reviewer, message=str(error)), 400

    return app


def _guarded(app: Flask, token: str) -> "WSGIApplication":
    """The secret is in the path, as a cookie would also be sent to this machine's other ports."""
    turn = Lock()

    def guard(environ: "WSGIEnvironment", start: "StartResponse") -> Iterable[bytes]:
        headers = Request(environ).headers
        given, slash, path = environ["PATH_INFO"][1:].partition("/")
        # Any port will do, so that the page can be reached through an SSH tunnel.
        host = headers.get("Host", "")
        is_local = host.partition(":")[0] in (_LOOPBACK, "localhost")
        is_own = headers.get("Origin", f"http://{host}") == f"http://{host}"
        if not (is_local and is_own and secrets.compare_digest(given.encode(), token.encode())):
            refusal = (
                "Open the whole address that `grader review` printed. It changes at each start."
            )
            return Response(refusal, 403, _HEADERS, "text/plain")(environ, start)
        if not slash:
            return redirect(f"/{token}/")(environ, start)
        environ |= {"SCRIPT_NAME": f"/{token}", "PATH_INFO": f"/{path}"}
        with turn:
            return app(environ, start)

    return guard
