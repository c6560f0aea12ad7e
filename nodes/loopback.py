"""Serving this machine alone, and not the web pages that are open on it."""

import errno
import re
import socket

from msgs import UserError

ADDRESS = "127.0.0.1"
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)


def listen(port: int, advice_if_busy: str) -> socket.socket:
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(f"Port {port} is already in use. {advice_if_busy}") from error
        raise UserError(f"Cannot listen on port {port}: {error.strerror}.") from error
    listener.setblocking(False)
    return listener


def is_local(host: str, origin: str) -> bool:
    """Whether a request's headers rule out another site's page, also one whose name resolves to us."""
    return bool(_LOCAL_HOST.fullmatch(host)) and origin in ("", f"http://{host}")
