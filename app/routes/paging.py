"""How every list is paged."""

from typing import Annotated, Generic, Literal, TypeVar

from fastapi import Query
from pydantic import BaseModel

T = TypeVar("T")

Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]
DEFAULT_LIMIT = 100


class Page(BaseModel, Generic[T]):
    object: Literal["list"] = "list"
    data: list[T]
    total: int
