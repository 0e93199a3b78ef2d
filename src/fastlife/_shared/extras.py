"""Libraries that only some features need."""

from importlib import import_module
from typing import Any


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"this needs fastlife's [{extra}] extra ({error}); install it with "
            f"pip install 'fastlife-ca[{extra}]', or pip install '.[{extra}]' in a clone"
        ) from error
