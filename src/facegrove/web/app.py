"""The routes: the pages' files, GET /about and POST /predict."""

from pathlib import Path
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, Query, Request, Response
from fastapi.responses import JSONResponse
from fastapi.telemetry import TelemetryConfig
from skimage.data import astronaut

from facegrove._utils.escaping import printable
from facegrove.errors import FacegroveError
from facegrove.faces.images.listing import SUFFIXES_BY_FORMAT
from facegrove.labelling.session import Session
from facegrove.recognition.recognizer import Recognizer
from facegrove.web.answers import NamedModel, Options, answer
from facegrove.web.guard import guard
from facegrove.web.labelling import labelling_routes
from facegrove.web.uploads import MAX_UPLOAD_BYTES, read_upload

PICTURES_AT_ONCE = 2  # Decoded, the largest takes most of a gigabyte.
UPLOADS_AT_ONCE = 4  # More than are decoded, so that a slow sender leaves no decoder idle.

_NO_TELEMETRY = TelemetryConfig(tracing=False, metrics=False, logs=False, auto_configure=False)

_STATIC = Path(__file__).with_name("static")
# Types are stated because the system's own table may call scripts plain text, which browsers refuse to run.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(recognizer: Recognizer, model_name: str, session: Session | None = None) -> FastAPI:
    """The app, with its networks and kernels already loaded."""
    recognizer.predict(astronaut(), explain=not recognizer.targets_)
    model_name = printable(model_name)

    # Without a schema there are no documentation pages, which would load scripts from another site.
    app = FastAPI(openapi_url=None, telemetry=_NO_TELEMETRY)
    app.middleware("http")(guard)
    holding, decoding = CapacityLimiter(UPLOADS_AT_ONCE), CapacityLimiter(PICTURES_AT_ONCE)

    @app.exception_handler(FacegroveError)
    @app.exception_handler(OSError)
    async def refuse(request: Request, error: Exception) -> Response:
        return JSONResponse({"detail": printable(str(error))}, 422)

    @app.get("/about")
    async def about() -> Response:
        served = {
            "model": model_name,
            "classes": recognizer.classes_,
            "targets": recognizer.targets_,
            "labelling": session is not None,
        }
        return JSONResponse(served | {"formats": SUFFIXES_BY_FORMAT, "max_bytes": MAX_UPLOAD_BYTES})

    @app.post("/predict")
    async def predict(request: Request, options: Annotated[Options, Query()]) -> Response:
        model = _taught_model(session) if options.taught else NamedModel(model_name, recognizer.model_)
        async with holding:  # A body that is not read yet waits with its sender.
            return await to_thread.run_sync(answer, model, await read_upload(request), options, limiter=decoding)

    if session:
        app.include_router(labelling_routes(session, holding, decoding))
        _add_file(app, "/photos", _STATIC / "photos.html")
    _add_file(app, "/", _STATIC / ("label.html" if session else "photos.html"))
    for file in _STATIC.rglob("*"):
        if file.suffix in _MEDIA_TYPES.keys() - {".html"}:
            _add_file(app, f"/{file.relative_to(_STATIC).as_posix()}", file)
    return app


def _taught_model(session: Session | None) -> NamedModel:
    if not (session and (model := session.teaching.model)):
        raise FacegroveError("No model has been taught yet. Label faces of two classes.")
    return NamedModel(f"yours, from {session.teaching.trained_on} faces", model)


def _add_file(app: FastAPI, route: str, file: Path) -> None:
    content = file.read_bytes()

    @app.api_route(route, methods=["GET", "HEAD"])
    async def send() -> Response:
        return Response(content, media_type=_MEDIA_TYPES[file.suffix])
