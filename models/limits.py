"""The settings that bound a request. The service's settings extend these."""

from functools import cache

from pydantic import PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

MIB = 1 << 20


class Limits(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="LEXIGRAPH_",
        env_ignore_empty=True,
        use_attribute_docstrings=True,
        hide_input_in_errors=True,
    )

    max_request_bytes: PositiveInt = 64 * MIB
    """The largest JSON body."""
    max_batch_words: PositiveInt = 32_000
    """Words in one request."""
    max_batch_texts: PositiveInt = 10_000
    """Texts in one request."""
    max_word_characters: PositiveInt = 256
    """The longest word."""
    max_text_characters: PositiveInt = 4_000_000
    """The longest text."""


@cache
def limits() -> Limits:
    return Limits()
