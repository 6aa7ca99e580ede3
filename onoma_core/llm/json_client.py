"""JSON over HTTP to one server. The openai SDK would double the start-up and each request's CPU time."""

import json
import os
import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import truststore

from onoma_core.errors import BackendError
from onoma_core.llm.config import PRESETS, BackendConfig

_OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class StatusError(Exception):
    """A reply other than 2xx. Its fields are named as in providers' SDKs, whose errors are read alike."""

    def __init__(self, status_code: int, text: str, headers: Mapping[str, str]) -> None:
        super().__init__(_message(text))
        self.status_code, self.body, self.headers = status_code, text, headers


def _message(text: str) -> str:
    try:
        body = json.loads(text)
        error = body.get("error", body)
        return str(error.get("message", error) if isinstance(error, dict) else error)
    except (ValueError, AttributeError):
        return text


class JsonClient:
    """Follows no redirect, so that the text and the key go to the chosen address alone."""

    def __init__(self, config: BackendConfig, base_url: str) -> None:
        self.key = os.environ.get(config.api_key_env or "", "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise BackendError(f"{config.api_key_env} holds characters that no key has. Copy the key again.")
        headers = {"Authorization": f"Bearer {self.key or 'none'}"}
        is_openai = base_url == PRESETS["openai"]["base_url"]
        if is_openai and not self.key:
            raise BackendError(f"The backend {config.name!r} needs a key. Put it in {config.api_key_env}.")
        if is_openai:
            headers |= {name: os.environ[own] for name, own in _OPENAI_HEADERS.items() if os.environ.get(own)}
        self._url = f"{base_url.rstrip('/')}/chat/completions"
        self._session = aiohttp.ClientSession(
            headers=headers,
            proxy=_proxy_for(base_url),
            timeout=aiohttp.ClientTimeout(sock_connect=config.timeout, sock_read=config.timeout),
            connector=aiohttp.TCPConnector(limit=0, ssl=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)),
        )

    async def post(self, body: dict[str, Any]) -> object:
        async with self._session.post(self._url, json=body, allow_redirects=False) as response:
            text = await response.text("utf-8", "replace")
        if response.status >= 300:
            raise StatusError(response.status, text, response.headers)
        return json.loads(text)

    async def close(self) -> None:
        await self._session.close()


def _proxy_for(url: str) -> str | None:
    """aiohttp's `trust_env` would look this up for each request, and send the passwords of ~/.netrc."""
    parts = urlsplit(url)
    # To a proxy, "localhost" is its own machine and not the one that the user chose.
    if parts.hostname in ("localhost", "127.0.0.1", "::1") or proxy_bypass(parts.netloc):
        return None
    return getproxies().get(parts.scheme)
