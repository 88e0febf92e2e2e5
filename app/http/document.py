"""What the OpenAPI document says of requests, keys and errors, which FastAPI does not see."""

from typing import Any

from pydantic.json_schema import models_json_schema

from app.http.problems import MEDIA_TYPE, Problem
from models.operations import OPERATIONS

SCHEMA_REFERENCE = "#/components/schemas/{model}"
_PROBLEM = {
    "description": "A problem whose `detail` names the field, the cause and the limit.",
    "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


def complete(document: dict[str, Any]) -> None:
    components = document["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    bodies: list[Any] = [
        Problem,
        *(each.request for each in OPERATIONS.values() if each.http_method == "POST"),
    ]
    _, schemas = models_json_schema(
        [(body, "validation") for body in bodies], ref_template=SCHEMA_REFERENCE
    )
    components["schemas"] |= schemas["$defs"]
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    for path, operations in document["paths"].items():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"] |= {"4XX": _PROBLEM, "503": _PROBLEM}
            if path.startswith("/v1/admin"):
                operation["security"] = [{"key": []}]
            elif not path.startswith("/health"):
                operation["security"] = [{"key": []}, {}]
