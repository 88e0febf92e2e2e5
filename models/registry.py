"""The table of tasks, read by the jobs route and the worker."""

from pkgutil import resolve_name

from models.errors import InputError
from models.task import Method, Task

_DECLARATIONS = (
    "models.patterns.task:TASK",
    "models.informativeness.task:TASK",
    "models.words.task:TASK",
    "models.vocabulary.task:TASK",
    "models.vectors.task:TASK",
    "models.lexicon.task:TASK",
    "models.authorship.task:TASK",
    "models.collection.task:TASK",
)
TASKS: dict[str, Task] = {task.name: task for task in map(resolve_name, _DECLARATIONS)}


def find_method(task: str, method: str | None) -> tuple[str, Method]:
    """Give a task's method and its name; None stands for the default."""
    if task not in TASKS:
        raise InputError(f'task: there is no task "{task}". The tasks are {", ".join(TASKS)}.')
    methods = TASKS[task].methods
    name = next(iter(methods)) if method is None else method
    if name not in methods:
        raise InputError(f'method: "{task}" has no method "{name}". It has {", ".join(methods)}.')
    return name, methods[name]
