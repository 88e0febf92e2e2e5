"""What every route gets from its `Operation`."""

import asyncio
import json
import tracemalloc
from dataclasses import replace
from functools import partial

import httpx
import orjson
import pytest
from fastapi import Depends, FastAPI, HTTPException

from app.http.fast_path import FastPath
from app.routes.operations import add_operation
from app.serving.batcher import DynamicBatcher
from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.choice import ANY_LANGUAGE, Choice, LazyStarters, Versioned
from models.errors import InputError
from models.operation import Operation, as_document
from models.operations import OPERATIONS
from models.schemas import ModelRequest, Words
from models.starters.catalogue import cards, task_starters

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


def test_a_long_reply_is_never_whole_in_memory():
    words = [f"{number} " + "ferry " * 50_000 for number in range(300)]
    request = ShoutRequest.model_construct(words=words)
    tracemalloc.start()
    content = shouting([]).respond(request, NAMED, cost=len(words)).content
    assert sum(map(len, content)) == len(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(content) / 3
    assert orjson.loads(b"".join(content))["results"] == [word.upper() for word in words]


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


RUSSIAN = "Паром опять задержался из-за шторма, и пассажиры долго ждали его на причале. "
# Each list opens with an item that no model answers, and goes on in another language than English.
ITEMS = {
    "words": ["", "карова", "recieve", "1984", "unkindly", "қалалар", "recieve", "水", "Größe"],
    "texts": [
        "Η κυβέρνηση ανακοίνωσε νέα μέτρα για την οικονομία και την απασχόληση σήμερα.",
        RUSSIAN,
        "",
        "Teh ferry was delayd by the storm, which was not very nice.",
        "Die Fähre ist wegen des Sturms leider schon wieder verspätet.",
        "readthis book to day",
        "You Won't Believe What This Dog Did Next",
        FERRY_HOUSE,
    ],
    "pairs": [
        {"known": ["Too short."], "questioned": "So is this."},
        {"known": [RUSSIAN * 30], "questioned": " ".join(RUSSIAN.split()[::-1] * 30)},
        {"known": [FERRY_HOUSE], "questioned": ORGANIST},
        {"known": [NIGHT_SHIFT], "questioned": ORGANIST},
    ],
}


def starters_of(operation, language):
    starters = task_starters(operation.tasks[0])
    others = dict.fromkeys(operation.other_models, Choice(None))
    return Choice(starters.get(ANY_LANGUAGE), starters, language, others)


def parsed(document, read_float=float):
    return json.loads(document.content, parse_float=read_float)


@pytest.mark.parametrize("language", [None, "ru", "zu"])
@pytest.mark.parametrize("route", [route for route, each in OPERATIONS.items() if each.items])
def test_neither_parts_nor_neighbours_change_a_reply(route, language, monkeypatch):
    monkeypatch.setattr("app.serving.batcher.run_inline", lambda work: work())
    operation = replace(OPERATIONS[route], cost=lambda *_: 1)
    choice, items = starters_of(operation, language), ITEMS[operation.items]
    example = operation.request.model_json_schema()["examples"][-1] | {"language": language}
    requests = [
        operation.request.model_validate(example | {operation.items: some})
        for some in (items, items[:1], items[1:3], [], items[3:], items[::-1])
    ]
    alone = [as_document(operation.run(request, choice), choice) for request in requests]
    # BLAS rounds a row by its place in the matrix.
    near = partial(parsed, read_float=lambda text: pytest.approx(float(text), abs=1e-5))
    expected = list(map(near, alone))
    assert [parsed(operation.respond(request, choice, cost=1)) for request in requests] == expected

    async def ask():
        batcher = DynamicBatcher()
        return await asyncio.gather(*(batcher.join(operation, each, choice) for each in requests))

    joined = asyncio.run(ask())
    assert list(map(parsed, joined)) == expected


@pytest.mark.parametrize("route", [route for route, each in OPERATIONS.items() if each.batch])
def test_a_batch_can_try_its_options_on_no_rows(route):
    operation = OPERATIONS[route]
    example = operation.request.model_json_schema()["examples"][0]
    assert not operation.answer_rows(starters_of(operation, None), [], example)


@pytest.mark.parametrize(("language", "named"), [(None, "en"), ("ru", "ru"), ("zu", "en")])
@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("authorship/verify", {"pairs": []}),
        ("authorship/verify", {"pairs": ITEMS["pairs"][:1]}),
        ("authorship/attribute", {"candidates": {"A": ["a"], "B": ["b"]}, "texts": []}),
        ("authorship/cluster", {"texts": ["Too short.", "So is this."]}),
        ("words/similar", {"words": []}),
    ],
)
def test_where_no_model_answers_the_starter_that_was_asked_is_named(
    api, route, body, language, named
):
    reply = api.ask("POST", f"/v1/{route}", json=body | {"language": language})
    assert reply["model"] == cards()[f"{OPERATIONS[route].tasks[0]}-{named}"].reference


def test_a_starter_is_not_loaded_to_be_named():
    starters = LazyStarters({"de": "loud-de@1", "en": "loud-en@2"}, pytest.fail)
    assert Choice(None, starters).asked == "loud-en@2"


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
    results = [result for result in reply.get("results") or () if isinstance(result, dict)]
    models = [reply["model"], *reply.get("models", ()), *(r.get("model", "") for r in results)]
    if None in models:
        assert "no starter for the language" in str(reply) or "no model for" in str(reply)
