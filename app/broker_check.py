"""Refuse a broker that no waiting will make work. One that is only down may yet come up."""

from contextlib import suppress
from urllib.parse import urlsplit

import redis
from redis.sentinel import MasterNotFoundError

from app.broker import REDIS_TIMEOUTS, Broker
from app.logs import log
from app.settings import Settings
from models.errors import LexigraphError

_SENTINEL_PORT = 26379
_CLUSTER = "this Redis is in cluster mode. Use a single one, or Sentinel"


class BrokerError(LexigraphError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"LEXIGRAPH_BROKER_URL: {cause}.")


def check_broker(broker: Broker, settings: Settings) -> None:
    url, master = settings.broker_url or "", settings.broker_master
    if url.startswith("sentinel:") and not master:
        raise BrokerError("it names Sentinels, so LEXIGRAPH_BROKER_MASTER must name the master")
    try:
        mode = _redis_mode(broker)
    except redis.AuthenticationError:
        raise BrokerError("Redis refuses its user name or password") from None
    except (KeyError, ValueError, ImportError):
        raise BrokerError("it is not a Redis URL") from None
    except redis.RedisError as error:
        if isinstance(error, MasterNotFoundError):
            _check_master(url, master)
        if "DB index" in str(error):
            raise BrokerError("Redis has no database of that number") from None
        if "cluster mode" in str(error):
            raise BrokerError(_CLUSTER) from None
        log.warning("broker unreachable", cause=type(error).__name__)
        return
    if mode == "cluster":
        raise BrokerError(_CLUSTER)
    if mode == "sentinel":
        raise BrokerError("this is a Sentinel. Use sentinel://, with LEXIGRAPH_BROKER_MASTER")


def _redis_mode(broker: Broker) -> str | None:
    with broker.celery.connection_for_write() as connection:
        if connection.transport.driver_type == "redis":
            connection.ensure_connection(max_retries=0, reraise_as_library_errors=False)
            # A hosted Redis may not allow this command.
            with suppress(redis.ResponseError):
                server = connection.default_channel.client.info("server")
                return server.get("redis_mode") or server.get("server_mode")
    return None


def _check_master(url: str, master: str | None) -> None:
    """Tell a master that is down from a name that a Sentinel does not know."""
    for each in map(urlsplit, url.split(";")):
        sentinel = redis.Redis(each.hostname or "", each.port or _SENTINEL_PORT, **REDIS_TIMEOUTS)
        with suppress(redis.RedisError), sentinel:
            if master not in sentinel.sentinel_masters():
                raise BrokerError(f'its Sentinels know no LEXIGRAPH_BROKER_MASTER "{master}"')
