"""Odd Unicode in every place where an operation takes a word or a text."""

import json
from functools import cache

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from models.operations import OPERATIONS
from tests.request_schemas import example_with, send, slots

ODD_PIECES = [
    # Spaces, line breaks and controls.
    *"\0\t\r\n\x0b\x1c\x7f\x85\u00a0\u1680\u2028\u2029\u202f\u3000",
    # Invisible and bidirectional characters, noncharacters and private use.
    *"\u00ad\u200b\u200d\u202e\u2066\ufe0f\ufeff\ufffd\uffff\ue000\U000e0041\U0010ffff",
    # Combining marks, and characters that become marks under NFKC.
    *"\u0301\u0316\u0345\u05b8\u064e\u0f73\u20e3\uff9e",
    # Characters whose length changes under NFKC or a change of case.
    *"İıßẞŉǅΐςﬃ½…㌀\ufdfa𝐀",
    # Other scripts, digits and sentence ends.
    *"яαאع中あก한\u1100\u1161क्٣²Ⅷ。؟।¿",
    *".!?'’\"-<&",
    *(
        "👩‍👩‍👧",
        "🇰🇿",
        "\n\n",
        ". ",
        " ",
        "Dr. ",
        "a",
        "The ",
        "word ",
        "http://a.b/",
    ),
]
TEXT_SLOTS = [
    pytest.param(route, slot, id=f"{route} {slot.name}")
    for route, operation in OPERATIONS.items()
    for slot in slots(operation.request)
    if slot.is_text
]
# Fields that take a few values only, and rightly refuse the rest.
RESTRICTED = {("lexicon/expand", "state")}

odd_strings = st.lists(st.sampled_from(ODD_PIECES) | st.characters(codec="utf-8"), max_size=12).map(
    "".join
)


@st.composite
def odd_texts(draw, ordinary):
    """Odd characters alone, repeated, or inside a text that is long enough to be measured."""
    odd = draw(odd_strings)
    cut = draw(st.integers(0, len(ordinary)))
    forms = [odd, odd * 40, ordinary[:cut] + odd + ordinary[cut:], ordinary.replace(" ", f"{odd} ")]
    return draw(st.sampled_from(forms))


def ordinary_text(route, slot):
    return slot.get(example_with(OPERATIONS[route].request, slot)) or "word"


def items_slot(slot):
    """The list of items that holds this slot, if any: a list that the request requires."""
    while slot.parent.parent:
        slot = slot.parent
    is_required = slot.path[0] in slot.parent.schema.get("required", ())
    return slot if slot.is_list and is_required else None


def check_answers(api, route, slot, texts):
    operation = OPERATIONS[route]
    example = example_with(operation.request, slot)
    validate_reply = TypeAdapter(operation.reply).validate_json
    bodies = [slot.put(example, text[: slot.schema["maxLength"]]) for text in texts]
    if items := items_slot(slot):
        bodies = [items.put(example, [items.get(body)[0] for body in bodies])]
    # A field that the example leaves out may have to agree with other fields.
    may_refuse = (route, slot.name) in RESTRICTED or slot.get(example) is None
    for body in bodies:
        response = send(api, route, operation, body)
        if may_refuse and response.status_code == 422:
            continue
        assert response.status_code == 200, response.text
        validate_reply(response.content, strict=True)
        for field in per_item_fields(api, route, items) if items else ():
            assert len(response.json()[field]) == len(texts), field


@cache
def per_item_fields(api, route, items):
    """The lists of a reply that have an entry for each item, when the items are ordinary."""
    operation, count = OPERATIONS[route], 11
    example = example_with(operation.request, items)
    body = items.put(example, items.get(example)[:1] * count)
    reply = send(api, route, operation, body).raise_for_status().json()
    fields = [name for name in reply if isinstance(reply[name], list) and len(reply[name]) == count]
    assert fields, f"No list in the reply of {route} has an entry for each item."
    return fields


@pytest.mark.parametrize(("route", "slot"), TEXT_SLOTS)
@settings(max_examples=15, phases=[Phase.generate])
@given(data=st.data())
def test_odd_texts_get_one_valid_result_each(api, route, slot, data):
    texts = st.lists(odd_texts(ordinary_text(route, slot)), min_size=1, max_size=6)
    check_answers(api, route, slot, data.draw(texts))


@pytest.mark.parametrize(("route", "slot"), TEXT_SLOTS)
def test_every_odd_piece_may_end_a_sentence(api, route, slot):
    ordinary = ordinary_text(route, slot)
    check_answers(api, route, slot, [f"Plan B{piece}. It {ordinary}" for piece in ODD_PIECES])


@pytest.mark.parametrize(("route", "slot"), TEXT_SLOTS)
def test_a_lone_surrogate_is_refused(api, route, slot):
    body = json.dumps(slot.put(example_with(OPERATIONS[route].request, slot), "a\ud800b"))
    response = api.post(f"/v1/{route}", content=body)
    assert response.status_code in (400, 422), response.text
