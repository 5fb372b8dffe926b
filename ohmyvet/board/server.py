"""Listening on loopback, and nowhere else."""

import errno
import socket

import uvicorn
from starlette.types import ASGIApp

from ohmyvet.errors import OhMyVetError

_ADDRESS = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """Port 0 is any that is free."""
    try:
        return socket.create_server((_ADDRESS, port))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else "is closed to this user"
        raise OhMyVetError(
            "port", f"Port {port} {why}. Give another with --port, or --port 0 for any free one."
        ) from error


def url_of(listener: socket.socket) -> str:
    return f"http://{_ADDRESS}:{listener.getsockname()[1]}/"


def server_for(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        access_log=False,
        log_config=None,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
