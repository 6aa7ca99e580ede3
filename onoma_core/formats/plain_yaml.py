"""Reads YAML in which every scalar is a string, so that NO and 1.0 stay names."""

from pathlib import Path
from typing import Any

import yaml

from onoma_core.errors import InputError
from onoma_core.formats.limits import MAX_NESTING, too_deep
from onoma_core.formats.text_files import read_text


class _Loader(yaml.BaseLoader):
    """Refuses a repeated key, and nesting past the limit."""

    def __init__(self, text: str, path: Path) -> None:
        super().__init__(text)
        self._path, self._depth = path, 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise too_deep(self._path)
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen: set[str] = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return mapping


def read_yaml(path: Path) -> object:
    try:
        # Text from a web page is indented with no-break spaces.
        return _Loader(read_text(path).replace("\u00a0", " "), path).get_single_data()
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{path}{line} is not valid YAML: {error.problem}. "
            "Check the keys, indent with spaces, and put quotes around text that holds a colon."
        ) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}. Save it as plain YAML text.") from error
