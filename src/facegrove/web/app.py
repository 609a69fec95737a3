"""The routes: the page's files, and POST /predict."""

from importlib.resources import files
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.telemetry import TelemetryConfig
from skimage.data import astronaut

from facegrove.errors import FacegroveError
from facegrove.recognition.recognizer import Recognizer
from facegrove.web.answers import Options, answer
from facegrove.web.guard import guard
from facegrove.web.uploads import read_upload

PICTURES_AT_ONCE = 2  # Decoded, the largest takes most of a gigabyte.
UPLOADS_AT_ONCE = 4  # More than are decoded, so that a slow sender leaves no decoder idle.

_NO_TELEMETRY = TelemetryConfig(tracing=False, metrics=False, logs=False, auto_configure=False)

# Types are stated because the system's own table may call scripts plain text, which browsers refuse to run.
_PAGE_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/card.js": ("card.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}


def create_app(recognizer: Recognizer) -> FastAPI:
    """The app, with its networks and kernels already loaded."""
    recognizer.predict(astronaut(), explain=True)

    # Without a schema there are no documentation pages, which would load scripts from another site.
    app = FastAPI(openapi_url=None, telemetry=_NO_TELEMETRY)
    app.middleware("http")(guard)
    holding, decoding = CapacityLimiter(UPLOADS_AT_ONCE), CapacityLimiter(PICTURES_AT_ONCE)

    @app.post("/predict")
    async def predict(request: Request, options: Annotated[Options, Query()]) -> Response:
        async with holding:  # A body that is not read yet waits with its sender.
            upload = await read_upload(request)
            try:
                return await to_thread.run_sync(answer, recognizer, upload, options, limiter=decoding)
            except FacegroveError as error:
                raise HTTPException(422, str(error)) from error

    for route, (name, media_type) in _PAGE_FILES.items():
        _add_file(app, route, files("facegrove.web").joinpath("static", name).read_bytes(), media_type)
    return app


def _add_file(app: FastAPI, route: str, content: bytes, media_type: str) -> None:
    @app.api_route(route, methods=["GET", "HEAD"])
    async def send() -> Response:
        return Response(content, media_type=media_type)
