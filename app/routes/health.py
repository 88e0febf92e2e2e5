"""For orchestrators and Prometheus."""

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST

from app.monitoring import exposition
from app.routes.context import Context

router = APIRouter(tags=["general"])


@router.get("/health", include_in_schema=False)
@router.get("/health/live")
async def live() -> dict[str, str]:
    """The process answers."""
    return {"status": "live"}


@router.get("/health/ready")
async def ready() -> dict[str, str]:
    """The starters are loaded and their kernels compiled: the port opens only then."""
    return {"status": "ready"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(context: Context) -> Response:
    """Prometheus metrics, summed over this replica's processes."""
    return Response(exposition(context.service.store.jobs), media_type=CONTENT_TYPE_LATEST)
