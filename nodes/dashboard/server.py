"""The web server's thread: eventlet, without monkey-patching, carrying Socket.IO and the Flask site."""

import contextlib
import logging
import socket
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import eventlet
import eventlet.wsgi
import socketio
from eventlet.greenio import GreenSocket
from eventlet.hubs import trampoline
from flask import Blueprint, Response

from nodes.dashboard.handover import Handover
from nodes.dashboard.site import guarded, make_site

_LONGEST_WISH = 4096


def serve(
    listener: socket.socket,
    wishes: Handover[tuple[str, Any]],
    views: Handover[tuple[str, str]],
    blueprints: list[Blueprint],
) -> None:
    channel = socketio.Server(
        async_mode="eventlet",
        transports=["websocket"],
        async_handlers=False,  # Controls must stay in order.
        max_http_buffer_size=_LONGEST_WISH,
    )
    channel.on("wish", lambda tab, data=None, *_: wishes.put((tab, data)))
    channel.on("disconnect", lambda tab, _reason: wishes.put((tab, {"type": "leave"})))

    def send_views() -> None:
        while True:
            trampoline(views.bell, read=True)
            for tab, view in views.take():
                channel.emit("view", view, to=tab)

    eventlet.spawn(send_views)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    application = guarded(socketio.WSGIApp(channel, _on_own_thread(make_site(blueprints))))
    eventlet.wsgi.server(
        GreenSocket(listener), application, log=logging.getLogger(__name__), log_output=False, debug=False
    )


def _on_own_thread(site: WSGIApplication) -> WSGIApplication:
    """Opening a recording takes seconds, which must not hold up a driver. No route reads a body."""
    worker = ThreadPoolExecutor(1)

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with contextlib.closing(Handover[object]()) as done:
            answer = worker.submit(Response.from_app, site, environ, buffered=True)
            answer.add_done_callback(done.put)
            trampoline(done.bell, read=True)
        return answer.result()(environ, start_response)

    return application
