"""Every inference route, made from its `Operation`."""

import asyncio
from collections.abc import Sequence
from functools import partial
from inspect import getdoc
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response, params
from fastapi.responses import StreamingResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel

from app.http.bodies import read_body
from app.http.document import SCHEMA_REFERENCE
from app.logs import log
from app.routes.context import Call, call
from app.service import Service
from app.serving.scheduler import INLINE_SECONDS, Disconnect
from models.long_replies import LongContent
from models.operation import JSON, Document, Operation
from models.operations import OPERATIONS
from models.schemas import Schema

# A larger body is parsed and checked in a thread.
_INLINE_BYTES = 1 << 16
# A request's cost is itself estimated in time that grows with its size.
_ESTIMATE_SECONDS_PER_BYTE = 1e-9


class FastRoute(APIRoute):
    """A route whose operation declares that it takes the fast path."""


def add_operation(
    app: FastAPI, operation: Operation[Any, Any], dependencies: Sequence[params.Depends] = ()
) -> None:
    async def endpoint(request: Request) -> Response:
        document = await _serve(operation, request)
        headers = {"Lexigraph-Model": document.model} if document.model else {}
        if isinstance(document.content, LongContent):
            headers["Content-Length"] = str(len(document.content))
            return StreamingResponse(document.content, 200, headers, document.media_type)
        return Response(document.content, headers=headers, media_type=document.media_type)

    app.router.add_api_route(
        f"/v1/{operation.route}",
        endpoint,
        methods=[operation.http_method],
        name=operation.answer.__name__,
        description=getdoc(operation.answer),
        tags=[operation.route.rpartition("/")[0] or "general"],
        dependencies=dependencies,
        response_model=operation.reply,
        responses={200: {"content": {media_type: {} for media_type in operation.media_types}}},
        openapi_extra=_describe_request(operation),
        route_class_override=FastRoute if operation.fast_path else APIRoute,
    )


async def warm_up(service: Service) -> None:
    """Read a large body and answer the documented examples, so that kernels compile now."""
    read_body(b"{}".ljust(1 << 20), Schema)
    for operation in OPERATIONS.values():
        await _answer_examples(operation, service)


async def _answer_examples(operation: Operation[Any, Any], service: Service) -> None:
    extra = operation.request.model_config.get("json_schema_extra") or {}
    for example in extra.get("examples", ()):
        try:
            request = operation.request.model_validate(example)
            choice = await Call(service, caller=None).choose(operation, request)
            await asyncio.to_thread(operation.run, request, choice)
        except Exception as error:
            # A limit set below an example's size is no reason not to start.
            log.warning("example refused", route=operation.route, exc_info=error)


async def _serve(operation: Operation[Any, Any], http: Request) -> Document:
    context = await call(http)
    scheduler = context.service.scheduler
    data = await http.body()
    if operation.http_method == "GET":
        data = orjson.dumps(dict(http.query_params))
    # Once the body is read, the only message left to receive is that the client has gone.
    disconnect: Disconnect = http.receive
    request: BaseModel
    if len(data) <= _INLINE_BYTES:
        request = read_body(data, operation.request)
    else:
        request = await scheduler.parse(partial(read_body, data, operation.request), disconnect)
    choice = await context.choose(operation, request)
    estimate = partial(operation.estimate, request, choice)
    cost = await scheduler.run(len(data) * _ESTIMATE_SECONDS_PER_BYTE, estimate, disconnect)
    joins = operation.items and cost < INLINE_SECONDS
    if joins and (document := await context.service.batcher.join(operation, request, choice)):
        return document
    return await scheduler.run(cost, partial(operation.respond, request, choice, cost), disconnect)


def _describe_request(operation: Operation[Any, Any]) -> dict[str, Any]:
    """FastAPI does not see the request, since its own validation has no bounds."""
    if operation.http_method == "GET":
        fields = operation.request.model_json_schema()["properties"]
        return {"parameters": [{"name": n, "in": "query", "schema": s} for n, s in fields.items()]}
    schema = {"$ref": SCHEMA_REFERENCE.format(model=operation.request.__name__)}
    return {"requestBody": {"required": True, "content": {JSON: {"schema": schema}}}}
