"""Keeps other sites away from the server, and the page away from other sites."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse

LOOPBACK = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


async def guard(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
    host = request.headers.get("host", "").lower()
    own_origin = f"http://{host}"
    response: Response
    # A site can point its own name at this computer. Any port passes, so that a tunnel can forward another.
    if host.partition(":")[0] not in (LOOPBACK, "localhost"):
        response = JSONResponse({"detail": f"Address this server as {LOOPBACK} or localhost."}, 403)
    elif request.headers.get("origin", own_origin) != own_origin:
        response = JSONResponse({"detail": "Only this server's own page may call it from a browser."}, 403)
    else:
        response = await handle(request)
    response.headers.update(_HEADERS)
    return response
