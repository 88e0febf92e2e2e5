"""The models that a caller may use, in OpenAI's list shape."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path
from pydantic import BaseModel

from app.routes.context import Context
from app.routes.paging import Limit, Offset, Page
from app.serving.keyring import Caller
from app.store.versions import History
from models.names import REFERENCE, split_reference

router = APIRouter(prefix="/v1", tags=["general"])


class EvaluationReply(BaseModel):
    job: str
    dataset: str
    dataset_hash: str
    metrics: dict[str, Any]
    created: int


class VersionReply(BaseModel):
    version: int
    method: str
    options: dict[str, Any]
    metrics: dict[str, Any]
    evaluations: list[EvaluationReply]
    dataset_hash: str | None
    seed: int | None
    vectors: str | None
    sha256: str
    size: int
    credit: list[str]
    created: int


class ModelReply(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int
    owned_by: str
    name: str
    task: str
    starter: bool
    versions: list[VersionReply]
    aliases: dict[str, int]


@router.get("/models")
def list_models(context: Context, limit: Limit = 1000, offset: Offset = 0) -> Page[ModelReply]:
    """List the models that the key may use; without a key, the starters."""
    caller = context.caller
    histories, total = context.service.store.versions.page(
        limit, offset, starters_only=caller is None, among=caller.models if caller else None
    )
    return Page(data=[describe(history, caller) for history in histories], total=total)


@router.get("/models/{name}")
def get_model(
    name: Annotated[str, Path(pattern=REFERENCE, examples=["words"])], context: Context
) -> ModelReply:
    """One model, with its versions and aliases."""
    model, _ = split_reference(name)
    context.check_access(model)
    context.service.store.versions.resolve(name)
    return describe(context.service.store.versions.history(model), context.caller)


def describe(history: History, caller: Caller | None) -> ModelReply:
    # Even a starter's evaluations are made on a user's data.
    scores = history.scores if caller else []

    def shown(metrics: dict[str, Any]) -> dict[str, Any]:
        return metrics if caller and caller.is_admin else without_rows(metrics)

    versions = [
        VersionReply(
            version=version.number,
            method=version.method,
            options=version.options,
            metrics=version.metrics if history.name.starter else shown(version.metrics),
            evaluations=[
                EvaluationReply(
                    job=score.job,
                    dataset=score.dataset,
                    dataset_hash=score.dataset_hash,
                    metrics=shown(score.metrics),
                    created=int(score.created),
                )
                for score in scores
                if score.number == version.number
            ],
            dataset_hash=version.dataset_hash,
            seed=version.options.get("seed"),
            vectors=version.vectors,
            sha256=version.blob,
            size=version.size,
            credit=version.credit,
            created=int(version.created),
        )
        for version in history.versions
    ]
    name = history.name
    return ModelReply(
        id=name.name,
        created=min((version.created for version in versions), default=0),
        owned_by="lexigraph" if name.starter else "user",
        name=name.name,
        task=name.task,
        starter=name.starter,
        versions=versions,
        aliases=history.aliases,
    )


def without_rows(metrics: dict[str, Any]) -> dict[str, Any]:
    """Leave out every list that holds text, as `suspects` does, except the names of labels."""
    return {
        name: without_rows(value) if isinstance(value, dict) else value
        for name, value in metrics.items()
        if name == "labels" or not (isinstance(value, list) and _holds_text(value))
    }


def _holds_text(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_text, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str)
