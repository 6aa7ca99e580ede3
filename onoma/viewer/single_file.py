"""The page with its code and a run's data in one read-only file."""

import gzip
import hashlib
import re
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from onoma.viewer.type_editing import read_types
from onoma.viewer.workspace import PAGE, Workspace
from onoma_core.documents import Span
from onoma_core.errors import InputError

# The page unpacks one pack of traces at a time. Their prompts repeat, so a pack shrinks many times over.
_DOCUMENTS_PER_PACK = 100
_DATA_TAG = '<script type="application/json" id="embedded">'
_LINKED = re.compile(r'<link rel="stylesheet" href="(.+?)">\n|<(?:link rel="preload"|script).*\n')


def write_page(workspace: Workspace, out: Path, *, traces: bool) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--export is {out}. Give the name of a page, such as {out.stem or 'run'}.html.")
    if out.is_file() and out.stat().st_size and _DATA_TAG.encode() not in out.read_bytes():
        raise InputError(f"{out} exists, and is not an earlier export. Choose another name.")
    run = workspace.run
    data = {
        "run": workspace.payload(),
        "gold": workspace.gold,
        "doubts": workspace.traces.doubts,
        "types": _types(run.folder) if run.is_discovery else None,
        "documents_per_pack": _DOCUMENTS_PER_PACK,
        "trace_packs": list(_trace_packs(workspace)) if traces else [],
    }
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(_page(data).encode())
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Change --export.") from None


def _types(folder: Path) -> dict[str, Any] | None:
    try:
        return read_types(folder)
    except InputError as error:
        return {"problem": str(error)}


def _trace_packs(workspace: Workspace) -> Iterator[bytes]:
    documents = workspace.run.documents
    for first in range(0, len(documents), _DOCUMENTS_PER_PACK):
        pack = [
            [workspace.traces_of(number, Span(0, len(document.text)), other=other) for other in (False, True)]
            for number, document in enumerate(documents[first : first + _DOCUMENTS_PER_PACK], first)
        ]
        yield gzip.compress(msgspec.json.encode(pack), compresslevel=6, mtime=0)


def _page(data: dict[str, Any]) -> str:
    html = _source("index.html")
    style = "".join(_source(name) for name in _LINKED.findall(html) if name)
    # A module in a data: address has no folder, so the modules find each other by name, through the map.
    modules = {file.name: _source(file.name).replace('"./', '"') for file in sorted(PAGE.glob("*.js"))}
    imports = {
        name: f"data:text/javascript;base64,{_base64(code.encode())}" for name, code in modules.items()
    }
    import_map, start = _script_json({"imports": imports}), 'import "main.js";'
    policy = (
        f"default-src 'none'; script-src data: {_allowed(import_map)} {_allowed(start)}; "
        f"style-src {_allowed(style)}; img-src data:; base-uri 'none'; form-action 'none'"
    )
    head = (
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<style>{style}</style>\n'
        f'<script type="importmap">{import_map}</script>\n<script type="module">{start}</script>\n'
        f"{_DATA_TAG}{_script_json(data)}</script>\n"
    )
    return _LINKED.sub("", html).replace("</head>", f"{head}</head>")


def _source(name: str) -> str:
    return (PAGE / name).read_text(encoding="utf-8")


def _script_json(value: Any) -> str:
    """Without a "<", no text can end its script element."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def _allowed(inline: str) -> str:
    return f"'sha256-{_base64(hashlib.sha256(inline.encode()).digest())}'"


def _base64(content: bytes) -> str:
    return b64encode(content).decode()
