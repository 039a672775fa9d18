"""One request through a provider's SDK, with limits on its time and on the size of the answer.

This module imports the HTTP library, so it is itself imported only when a call is made.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

import httpx2

from heurion import Reply
from heurion.contracts.backend import MAX_REPLY_BYTES
from heurion.llm import ProviderError, TransientError
from heurion.llm_backends.responses import Response
from heurion.llm_backends.served import Served

CONNECT_SECONDS = 10.0
_UNSENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
_tls_context = cache(httpx2.create_ssl_context)  # loading the certificates is slow


def exchange(backend: Served, send: Callable[[httpx2.AsyncClient], Awaitable[Any]]) -> Response:
    """Lets `send` make one request with an HTTP client, and returns the response of any status.

    The SDKs are asynchronous here because only a cancellation bounds the whole time. A socket's
    timeout starts again with each byte, and so never ends a reply that trickles.
    """
    url, timeout, retries = backend.url, backend.timeout, backend.retries
    received: list[Response] = []

    async def before_sending(request: httpx2.Request) -> None:
        backend.set_headers(request.headers)

    async def receive(response: httpx2.Response) -> None:
        data = bytearray()
        async for chunk in response.aiter_bytes():  # decompressed, a bounded piece at a time
            data += chunk
            if len(data) > MAX_REPLY_BYTES:
                cause = f"the answer of {url} exceeds the limit of {MAX_REPLY_BYTES >> 20} MiB"
                raise TransientError(cause, retries=0, reply=Reply(cause, ending="lost"))
        text = data.decode(errors="replace")
        received.append(Response(response.status_code, response.headers, text))
        raise _Received

    async def run() -> None:
        async with _client(before_sending, receive, use_proxy=not backend.is_local) as client:
            await asyncio.wait_for(send(client), timeout)

    try:
        asyncio.run(run())
    except TimeoutError:
        cause = f"no answer from {url} in time (llm.timeout is {timeout:g} s)"
        raise TransientError(cause, retries, reply=Reply(cause, ending="lost")) from None
    except Exception as wrapped:
        error = wrapped if isinstance(wrapped, ProviderError) else wrapped.__cause__ or wrapped
        if isinstance(error, httpx2.RequestError):
            cause = f"cannot reach {url}: {str(error) or type(error).__name__}"
            lost = None if isinstance(error, _UNSENT) else Reply(cause, ending="lost")
            raise TransientError(cause, retries, reply=lost) from None
        if not received:
            raise error from None
    return received[0]


class _Received(Exception):
    """Ends the SDK's call once the response is read. The SDK would read it without a limit."""


def _client(before_sending: Any, receive: Any, use_proxy: bool) -> httpx2.AsyncClient:
    """Returns an HTTP client with these hooks, which follows no redirect."""
    hooks = {"request": [before_sending], "response": [receive]}
    timeout = httpx2.Timeout(None, connect=CONNECT_SECONDS)
    context = _tls_context(trust_env=use_proxy)
    try:
        return httpx2.AsyncClient(
            verify=context, trust_env=use_proxy, event_hooks=hooks, timeout=timeout
        )
    except (ValueError, httpx2.InvalidURL):  # the message would show the proxy's user name
        raise ProviderError(
            "the proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY must be a URL that begins with"
            " http://, https://, socks5:// or socks5h://"
        ) from None
