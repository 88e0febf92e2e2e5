"""What the OpenAPI document says of keys and errors, which FastAPI does not see."""

from typing import Any

from app.http.problems import MEDIA_TYPE, Problem

_PROBLEM = {
    "description": "A problem whose `detail` names the field, the cause and the limit.",
    "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


def complete(document: dict[str, Any]) -> None:
    components = document["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    components["schemas"]["Problem"] = Problem.model_json_schema()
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
