"""Optional dependencies."""

from importlib import import_module
from typing import Any

from onoma_core.errors import InputError


def require(module: str, extra: str) -> Any:
    """Imports a module that comes with one of Onoma's extras."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(f"This needs {error.name}. Install it with: pip install 'onoma[{extra}]'") from None
