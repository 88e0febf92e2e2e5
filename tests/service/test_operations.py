"""What every route gets from its `Operation`."""

import asyncio
from dataclasses import replace

import httpx
import orjson
import pytest
from fastapi import Depends, FastAPI, HTTPException

from app.http.fast_path import FastPath
from app.routes.operations import add_operation
from app.serving.batcher import DynamicBatcher
from models.choice import Choice, Versioned
from models.errors import InputError
from models.operation import Operation
from models.operations import OPERATIONS
from models.schemas import ModelRequest, Words

NAMED = Choice(Versioned("loud@1", "loud", None))


class ShoutRequest(ModelRequest):
    words: Words


def shouting(calls):
    def shout(request, choice):
        calls.append(request.words)
        if "bad" in request.words:
            raise InputError(f"words[{request.words.index('bad')}]: it is bad.")
        if "panic" in request.words:
            raise type("PanicException", (BaseException,), {})
        return {"model": choice.only.reference, "results": [word.upper() for word in request.words]}

    return Operation(
        "shout", ShoutRequest, dict, shout, lambda request, _: len(request.words), items="words"
    )


def test_a_costly_list_is_answered_in_parts_and_an_error_keeps_its_position():
    calls = []
    operation = shouting(calls)
    reply = operation.respond(ShoutRequest(words=list("abc")), NAMED, cost=3)
    assert orjson.loads(reply.content) == {"model": "loud@1", "results": list("ABC")}
    assert sorted(calls) == [["a"], ["b"], ["c"]]
    with pytest.raises(InputError, match=r"words\[2\]: it is bad"):
        operation.respond(ShoutRequest(words=["a", "b", "bad"]), NAMED, cost=3)


def test_a_rust_panic_is_an_input_error():
    with pytest.raises(InputError, match="a library could not read"):
        shouting([]).run(ShoutRequest(words=["panic"]), NAMED)


def test_small_requests_are_answered_jointly_unless_one_is_bad():
    calls = []

    async def ask(*lists):
        batcher, operation = DynamicBatcher(), shouting(calls)
        joined = (batcher.join(operation, ShoutRequest(words=words), NAMED) for words in lists)
        return [d and orjson.loads(d.content)["results"] for d in await asyncio.gather(*joined)]

    assert asyncio.run(ask(["a"], [], ["b", "c"])) == [["A"], [], ["B", "C"]]
    assert calls == [["a", "b", "c"]]
    assert asyncio.run(ask(["a"], ["bad"])) == [None, None]


@pytest.mark.parametrize("level", ["route", "app"])
def test_the_fast_path_skips_no_guard(level):
    def deny():
        raise HTTPException(403)

    guards = {level: [Depends(deny)]}
    app = FastAPI(dependencies=guards.get("app"))
    add_operation(app, replace(shouting([]), fast_path=True), guards.get("route", ()))
    app.add_middleware(FastPath, router=app.router)

    async def post():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            return await client.post("http://localhost/v1/shout", json={"words": ["a"]})

    assert asyncio.run(post()).status_code == 403


@pytest.mark.parametrize(
    "route", [r for r, o in OPERATIONS.items() if "language" in o.request.model_fields]
)
def test_an_unsupported_language_is_never_an_error(api, route):
    operation = OPERATIONS[route]
    example = operation.request.model_json_schema().get("examples", [{}])[0] | {"language": "zu"}
    where = "json" if operation.http_method == "POST" else "params"
    reply = api.ask(operation.http_method, f"/v1/{route}", **{where: example})
    if reply["model"] is None:
        assert "no starter for the language" in str(reply) or "no model for" in str(reply)
