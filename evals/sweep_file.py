"""A sweep, written down as a TOML file."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from evals.datasets import Split
from evals.evaluation import ProtocolName
from onoma_core.errors import InputError
from onoma_core.formats.text_files import read_text

_Value = str | bool | int | float


class _SweepFile(BaseModel):
    """It names no address, so that a file from someone else cannot send your key or text anywhere."""

    model_config = ConfigDict(extra="forbid", strict=True)

    dataset: str | list[str] | None = None
    method: str | list[str] | None = None
    backend: str | list[str] | None = None
    model: str | None = None
    seeds: list[int] | None = None
    limit: int | None = None
    protocol: ProtocolName | None = None
    split: Split | None = None
    data: str | None = None
    labels: str | None = None
    examples: str | None = None
    out: str | None = None
    concurrency: int | None = None
    max_tokens: int | None = None
    max_cost: float | None = None
    settings: dict[str, _Value] | None = None
    sweep: dict[str, list[_Value]] | None = None


def read_sweep_file(path: Path) -> dict[str, Any]:
    try:
        return _SweepFile.model_validate(tomllib.loads(read_text(path))).model_dump(exclude_none=True)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        key = problem["loc"][0]
        if problem["type"] == "extra_forbidden":
            keys = ", ".join(_SweepFile.model_fields)
            raise InputError(
                f"{path} has the key {key!r}. Use {keys}; a setting goes under [settings]."
            ) from None
        raise InputError(f"{path}: {key}: {problem['msg']}.") from None
