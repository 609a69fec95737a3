"""The routes of the labelling view. Each change is answered with the new state."""

from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Body, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Base64Bytes, BaseModel, ValidationError

from facegrove.labelling.photos import PhotoFace, preview
from facegrove.labelling.session import Choice, Session
from facegrove.web.uploads import read_upload
from facegrove.web.views import face_view, state_view

BodyText = Annotated[str, Body(embed=True)]


class Take(BaseModel):
    label: str
    person: str = ""
    frames: list[Base64Bytes]


def labelling_routes(session: Session, holding: CapacityLimiter, decoding: CapacityLimiter) -> APIRouter:
    routes = APIRouter(prefix="/labelling")

    def answer(shown: PhotoFace | None = None, **more: Any) -> Response:
        with session.current():
            return JSONResponse(state_view(session, shown) | more)

    @routes.get("/state")
    def state(shown: str = "") -> Response:
        face = session.find_face(shown)
        return answer(face, gone=None if face else shown)

    @routes.post("/search")
    def search() -> Response:
        session.find_photos()
        return answer()

    @routes.post("/choices")
    def choose(choices: Annotated[list[Choice], Body(embed=True)]) -> Response:
        session.choose(choices)
        return answer()

    @routes.post("/add-classes")
    def add_classes(names: Annotated[list[str], Body(embed=True)]) -> Response:
        session.add_classes(names)
        return answer()

    @routes.post("/rename-class")
    def rename_class(old: BodyText, new: BodyText) -> Response:
        session.rename_class(old, new)
        return answer()

    @routes.post("/remove-class")
    def remove_class(name: BodyText) -> Response:
        session.remove_class(name)
        return answer()

    @routes.post("/take")
    async def save_take(request: Request) -> Response:
        async with holding:
            try:
                take = Take.model_validate_json((await read_upload(request)).content)
            except ValidationError as error:
                raise HTTPException(422, "A take needs a label, and its frames in Base64.") from error
            faces = await to_thread.run_sync(session.save_take, take.frames, take.label, take.person, limiter=decoding)
        return await to_thread.run_sync(lambda: answer(saved=[face.key for face in faces]))

    @routes.post("/model")
    def save_model() -> Response:
        path, recognizer = session.save_model()
        return JSONResponse({"file": path.name, "faces": recognizer.describe()["n"]})

    @routes.get("/faces")
    def faces(label: str = "") -> Response:
        """Those of a class, or with no label given, those that were skipped."""
        with session.current():
            chosen = [face for face in session.labelled() if session.entry(face).label == label]
            chosen = sorted(chosen if label else session.skipped(), key=lambda face: (face.photo.name, face.box))
            return JSONResponse([face_view(session, face) for face in chosen])

    @routes.get("/portrait")
    def portrait(face: str) -> Response:
        return Response(session.face(face).portrait, media_type="image/jpeg")

    @routes.get("/photo")
    async def photo(face: str) -> Response:
        def encoded() -> bytes:
            return preview(session.folder, session.face(face).photo.name)

        return Response(await to_thread.run_sync(encoded, limiter=decoding), media_type="image/jpeg")

    return routes
