"""Listening, on this computer only."""

import errno
import logging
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
    server = Server(
        Config(app, log_level="error", access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=1)
    )
    # Each request that Ctrl-C cuts short would print a traceback.
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
    return server
