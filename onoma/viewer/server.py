"""The web server. Its handlers never wait in mid-work, so requests take effect one at a time."""

import socket
from typing import Any, TypeVar

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from onoma.viewer.guards import OwnPageOnly
from onoma.viewer.reviewing import Edit
from onoma.viewer.workspace import PAGE, Workspace
from onoma_core.documents import Span
from onoma_core.errors import InputError, OnomaError

Body = TypeVar("Body")


class _Place(msgspec.Struct):
    document: int
    start: int
    end: int
    other: bool = False


class _Api:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    async def run(self, request: Request) -> Response:
        self._workspace = self._workspace.renewed()
        return _json(self._workspace.payload())

    async def gold(self, request: Request) -> Response:
        return _json(self._seen_by(request).gold)

    async def doubts(self, request: Request) -> Response:
        return _json(self._seen_by(request).traces.doubts)

    async def traces(self, request: Request) -> Response:
        place = msgspec.convert(dict(request.query_params), _Place, strict=False)
        within = Span(place.start, place.end)
        return _json(self._seen_by(request).traces_of(place.document, within, other=place.other))

    async def review(self, request: Request) -> Response:
        edit = await _body(request, Edit)
        return _json(self._seen_by(request).reviewer.edit(edit))

    async def undo(self, request: Request) -> Response:
        return _json(self._seen_by(request).reviewer.undo())

    async def types(self, request: Request) -> Response:
        from onoma.viewer.type_editing import TypeEdits, read_types, save_types

        edits = await _body(request, TypeEdits) if request.method == "POST" else None
        run = self._seen_by(request).run
        if not run.is_discovery:
            raise InputError(f"{run.folder} is not a run of `onoma discover`.")
        if edits:
            save_types(run.folder, edits)
        return _json(read_types(run.folder))

    def _seen_by(self, request: Request) -> Workspace:
        """A page names documents by their places, which mean other texts in another version of the run."""
        if request.query_params.get("version") != self._workspace.run.version:
            raise InputError("The run has changed since this page was loaded. Reload the page.")
        return self._workspace


def make_app(workspace: Workspace) -> Starlette:
    api = _Api(workspace)
    return Starlette(
        routes=[
            Route("/api/run", api.run),
            Route("/api/gold", api.gold),
            Route("/api/doubts", api.doubts),
            Route("/api/traces", api.traces),
            Route("/api/review", api.review, methods=["POST"]),
            Route("/api/undo", api.undo, methods=["POST"]),
            Route("/api/types", api.types, methods=["GET", "POST"]),
            Mount("/", StaticFiles(directory=PAGE, html=True)),
        ],
        middleware=[Middleware(OwnPageOnly)],
        exception_handlers=dict.fromkeys((OnomaError, OSError, msgspec.DecodeError), _refused),
    )


def listen(port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from None


def make_server(workspace: Workspace) -> uvicorn.Server:
    workspace.run.packed  # noqa: B018 (made now, while the browser starts)
    config = uvicorn.Config(make_app(workspace), log_level="warning", ws="none", lifespan="off")
    return uvicorn.Server(config)


async def _body(request: Request, shape: type[Body]) -> Body:
    return msgspec.json.decode(await request.body(), type=shape)


def _json(content: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


async def _refused(request: Request, error: Exception) -> Response:
    return _json({"error": str(error)}, 400)
