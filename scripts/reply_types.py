"""Write the client's reply types from the OpenAPI document. It needs no server or database."""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Schema = dict[str, Any]

TARGET = Path(__file__).parents[1] / "client/lexigraph/replies.py"
HEAD = '''"""The shapes of replies, for type checkers and editors. A reply may hold more fields.

`python scripts/reply_types.py` writes this file from the OpenAPI document. Do not edit it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypedDict

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
'''
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
# The fields that the client converts before it returns them.
CONVERTED = {("WordsEncodeReply", "vectors"): "NDArray[np.float32]"}


def class_name(words: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", words))


def annotation(schema: Schema, wanted: dict[str, str]) -> str:
    """The Python type of a schema. The classes that it names are added to `wanted`."""
    match schema:
        case {"$ref": reference}:
            name = class_name(reference.rpartition("/")[2]).removesuffix("Reply")
            assert wanted.setdefault(name, reference) == reference, f"two schemas are named {name}"
            return name
        case {"anyOf": choices} | {"oneOf": choices}:
            return " | ".join(dict.fromkeys(annotation(choice, wanted) for choice in choices))
        case {"const": value}:
            return f"Literal[{value!r}]"
        case {"enum": values}:
            return f"Literal{values!r}"
        case {"prefixItems": items}:
            # JSON has no tuples.
            return f"list[{annotation({'anyOf': items}, wanted)}]"
        case {"type": "array"}:
            return f"list[{annotation(schema.get('items', {}), wanted)}]"
        case {"type": "object", "additionalProperties": dict(values)}:
            return f"dict[str, {annotation(values, wanted)}]"
        case {"type": "object"}:
            return "dict[str, Any]"
    return SCALARS.get(schema.get("type", ""), "Any")


def definition(name: str, schema: Schema, wanted: dict[str, str]) -> str:
    if "properties" not in schema:
        return f"{name} = {annotation(schema, wanted)}"
    lines = [f"class {name}(TypedDict):"]
    for field, shape in schema["properties"].items():
        kind = CONVERTED.get((name, field)) or annotation(shape, wanted)
        required = field in schema.get("required", ())
        lines.append(f"    {field}: {kind if required else f'NotRequired[{kind}]'}")
    return "\n".join(lines)


def reply_types(document: Schema) -> str:
    schemas = document["components"]["schemas"]
    wanted: dict[str, str] = {}
    for path, methods in document["paths"].items():
        for method in methods.values():
            success = method["responses"][min(method["responses"])]
            reply = success.get("content", {}).get("application/json", {}).get("schema", {})
            if "$ref" not in reply or not path.startswith("/v1/"):
                continue
            if not path.startswith(("/v1/admin", "/v1/models")):
                # An operation's reply is named after its route, which users know.
                wanted[class_name(path.removeprefix("/v1")) + "Reply"] = reply["$ref"]
                continue
            # The client joins the pages of a list, so only their items need a type.
            fields = schemas[reply["$ref"].rpartition("/")[2]]["properties"]
            annotation(fields["data"] if "total" in fields else reply, wanted)
    written: dict[str, str] = {}
    while name := next((name for name in wanted if name not in written), None):
        written[name] = definition(name, schemas[wanted[name].rpartition("/")[2]], wanted)
    source = "\n\n".join([HEAD, *(written[name] for name in sorted(written))])
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(TARGET)]
    return subprocess.check_output(command, input=source, encoding="utf-8")


def main() -> None:
    # Assembling the app reads the settings and writes to the home, so both are our own.
    for name in [name for name in os.environ if name.startswith("LEXIGRAPH_")]:
        del os.environ[name]
    with TemporaryDirectory() as os.environ["LEXIGRAPH_HOME"]:
        from app.main import create_app

        TARGET.write_text(reply_types(create_app().openapi()), encoding="utf-8")


if __name__ == "__main__":
    main()
