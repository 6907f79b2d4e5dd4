"""The HTTP side: the page, uploads, pictures and files."""

from pathlib import Path
from typing import Annotated, get_args

from fastapi import APIRouter, Depends, Header, Query, Request, WebSocket
from fastapi.responses import FileResponse, Response

from cutgraph.errors import InputError
from cutgraph.interfaces.web.access import Access
from cutgraph.interfaces.web.files import kind_by_name, receive_upload
from cutgraph.interfaces.web.payloads import Json
from cutgraph.interfaces.web.pictures import frame_jpeg, shot_jpeg
from cutgraph.interfaces.web.protocol import Connection
from cutgraph.render.export import ExportFormat

PAGE = Path(__file__).with_name("page")

router = APIRouter()


def _access(request: Request, conversation: str | None = None) -> Access:
    return Access(request.app.state.jobs.settings, conversation)


Permitted = Annotated[Access, Depends(_access)]


@router.get("/")
def page() -> FileResponse:
    return FileResponse(PAGE / "index.html")


@router.websocket("/ws")
async def protocol(socket: WebSocket) -> None:
    await Connection(socket, socket.app.state.jobs).serve()


@router.put("/uploads")
async def upload(
    request: Request, access: Permitted, name: str, content_length: Annotated[int, Header()], private: bool = False
) -> Json:
    folder = access.attachments.folder / "uploads" if private else access.store.uploads_dir
    return await receive_upload(folder, name, content_length, request.stream())


@router.get("/media/file")
def file(access: Permitted, path: str) -> FileResponse:
    real = access.path(path)
    is_export = real.suffix[1:] in get_args(ExportFormat) and real.is_relative_to(access.store.edits_dir.resolve())
    if not ((is_export or kind_by_name(real)) and real.is_file()):
        raise InputError(f"{path}: not a video, photo, song or export.")
    return FileResponse(real, filename=real.name, content_disposition_type="attachment" if is_export else "inline")


@router.get("/media/attachment")
def attachment(access: Permitted, id: str) -> FileResponse:
    path = access.attachments.resolve(id)
    if not path.is_file():
        raise InputError(f"{path.name}: is a folder.")
    return FileResponse(path, filename=path.name, content_disposition_type="inline")


@router.get("/media/frame")
def frame(access: Permitted, path: str, at: Annotated[float, Query(ge=0, allow_inf_nan=False)] = 0) -> Response:
    return _picture(frame_jpeg(access.path(path), at))


@router.get("/media/shot")
def shot(access: Permitted, asset: str, shot: int) -> Response:
    return _picture(shot_jpeg(access, asset, shot))


def _picture(jpeg: bytes) -> Response:
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=600"})
