from scripts.reply_types import TARGET, annotation, reply_types


def test_the_reply_types_match_the_openapi_document(api):
    current = reply_types(api.ask("GET", "/openapi.json"))
    assert TARGET.read_text() == current, "They are stale. Run `python scripts/reply_types.py`."


def test_a_nullable_field_stays_nullable_at_any_depth():
    count = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    schema = {"type": "object", "additionalProperties": {"type": "array", "items": count}}
    assert annotation(schema, {}) == "dict[str, list[int | None]]"
