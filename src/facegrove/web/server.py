"""Listening, on this computer only."""

import errno
import os
import socket

from fastapi import FastAPI
from uvicorn import Config, Server

from facegrove.errors import FacegroveError
from facegrove.web.guard import LOOPBACK


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0).lower()
        raise FacegroveError(f"Cannot listen on port {port}: {reason}. Choose another with --port.") from error
    # Connections inherit this. Without it, each small answer waits for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def create_server(app: FastAPI) -> Server:
    return Server(Config(app, log_level="error", access_log=False, lifespan="off", ws="none", proxy_headers=False))
