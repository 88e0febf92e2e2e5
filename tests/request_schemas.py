"""Find the places in a request that hold texts and lists, from its JSON schema alone."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Slot:
    """A place in a request. The path has 0 for a list's item, and None for any key of a mapping."""

    path: tuple
    schema: dict
    parent: "Slot | None"

    @property
    def name(self):
        return ".".join(step for step in self.path if isinstance(step, str)) or "body"

    @property
    def is_list(self):
        return self.schema.get("type") == "array" and "prefixItems" not in self.schema

    @property
    def is_text(self):
        """Whether it takes any word or text, unlike a name, a code or an option."""
        return "maxLength" in self.schema and "pattern" not in self.schema

    def get(self, body):
        """The value here, or None where the body has none."""
        for step in self.path:
            if not body:
                return None
            body = body.get(step or next(iter(body))) if isinstance(body, dict) else body[step]
        return body

    def put(self, body, value):
        """A copy of the body with this value here."""
        return _replaced(body, self.path, value)


def slots(request):
    schema = request.model_json_schema()
    return list(_walk(schema, schema.get("$defs", {}), (), None))


def examples(request):
    return request.model_json_schema().get("examples", [{}])


def example_with(request, slot):
    """The first example that uses a slot, or else the first of all."""
    found = examples(request)
    return next((body for body in found if slot.get(body) is not None), found[0])


def send(api, route, operation, body):
    place = "params" if operation.http_method == "GET" else "json"
    return api.request(operation.http_method, f"/v1/{route}", **{place: body})


def _walk(schema, definitions, path, parent):
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if "anyOf" in schema:
        # Where one item may stand for a list of them, the list is the larger case.
        lists = [choice for choice in schema["anyOf"] if choice.get("type") == "array"]
        yield from _walk((lists or schema["anyOf"])[0], definitions, path, parent)
        return
    yield (slot := Slot(path, schema, parent))
    children = schema.get("properties", {}) | {
        0: schema.get("items"),
        None: schema.get("additionalProperties"),
    }
    for step, child in children.items():
        if isinstance(child, dict):
            yield from _walk(child, definitions, (*path, step), slot)


def _replaced(body, path, value):
    if not path:
        return value
    step, *rest = path
    if step == 0:
        first, *others = body or [None]
        return [_replaced(first, rest, value), *others]
    body = body or {}
    key = step or next(iter(body), "key")
    return body | {key: _replaced(body.get(key), rest, value)}
