"""How models and their versions are named."""

_NAME = "[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
_ALIAS = "[A-Za-z][A-Za-z0-9._-]{0,63}"
NAME = f"^{_NAME}$"
ALIAS = f"^{_ALIAS}$"
REFERENCE = f"^{_NAME}(@([0-9]{{1,9}}|{_ALIAS}))?$"
MAX_VERSION = 999_999_999
DEFAULT_ALIAS = "default"


def split_reference(reference: str) -> tuple[str, str]:
    """Give the name, and the number or alias."""
    name, _, selector = reference.partition("@")
    return name, selector or DEFAULT_ALIAS
