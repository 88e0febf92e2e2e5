"""The table of tasks, from which the CLI and the console build their forms."""

from typing import Any

from pydantic import BaseModel

from app.routes.admin.context import admin_router
from app.routes.paging import Page
from models.operations import batch_operations
from models.registry import TASKS
from models.task import Columns

router = admin_router()


class MethodReply(BaseModel):
    name: str
    columns: Columns
    optional_columns: tuple[str, ...]
    options: dict[str, Any]
    gains_from_gpu: bool
    takes_validation: bool


class TaskReply(BaseModel):
    name: str
    summary: str
    methods: list[MethodReply]
    evaluation_columns: Columns | None
    operations: dict[str, Columns]


@router.get("/tasks")
def list_tasks() -> Page[TaskReply]:
    """Each task's methods, the default first, with their columns and options' JSON Schema."""
    tasks = [
        TaskReply(
            name=task.name,
            summary=task.summary,
            methods=[
                MethodReply(
                    name=name,
                    columns=method.columns,
                    optional_columns=method.optional_columns,
                    options=method.options.model_json_schema(),
                    gains_from_gpu=method.gains_from_gpu,
                    takes_validation=method.takes_validation,
                )
                for name, method in task.methods.items()
            ],
            evaluation_columns=task.evaluation.columns if task.evaluation else None,
            operations={
                route: each.batch.columns
                for route, each in batch_operations(task.name).items()
                if each.batch
            },
        )
        for task in TASKS.values()
    ]
    return Page(data=tasks, total=len(tasks))
