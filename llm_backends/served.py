"""The base of the backends that speak HTTP. It decides which address gets which key."""

import os
from abc import abstractmethod
from collections.abc import Mapping, MutableMapping, Sequence
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Literal
from urllib.parse import urlsplit

import attrs

from heurion import InputError, LLMBackend, Reply, Request, option
from heurion.llm import ProviderError, TransientError
from heurion.llm_backends.responses import LONGEST_DELAY, Response

ROOM_TO_THINK = 16_000
"""The default limit on a reply from a hosted model, since the limit also counts its thinking."""

Settings = dict[str, Any]
"""The part of a request's body that is neither the model nor the prompt."""

_NO_KEY = "no-key"  # given none at all, the SDKs look for one
_PLAIN_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "host"}
_SDK_HEADERS = {"anthropic-version", "user-agent"}
"""Both kinds hold nothing from the environment, so any server may get them."""


def _check_url(url: str, name: str) -> None:
    """Refuses a URL that cannot be used. The messages leave it out, since it may hold a key."""
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web or not url.isprintable():
        raise InputError(f"{name} must be a URL such as http://127.0.0.1:11434/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(f"{name} must hold no password or query; keys come from the environment")


@attrs.define
class Learned:
    """What a model's rejections have shown, so that later requests need not be sent twice."""

    room: int
    """The least limit to put on a reply's tokens."""
    refused: set[str] = attrs.field(factory=set)
    """The parameters that the model does not take."""


@attrs.frozen
class Served(LLMBackend):
    """A model behind an HTTP API.

    The key in `<prefix>_API_KEY` belongs to one address: `<prefix>_BASE_URL` if the environment
    sets it, and otherwise `home`.
    """

    prefix: ClassVar[str]
    home: ClassVar[str]
    reports_cost: ClassVar[bool] = False

    model: str = option(doc="The model's name at the provider.")
    base_url: str | None = option(None, "Another server. It gets no key unless paired with one.")
    key_env: str | None = option(
        None, "The environment variable with base_url's key. Give both with --set."
    )
    timeout: float = option(600.0, "Seconds to wait for one whole reply.", low=0.01, high=86400)
    retries: int = option(2, "After a rate limit, a timeout or a server's fault.", low=0, high=20)
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = (
        option(None, "How much a reasoning model thinks. Each model takes some of these.")
    )

    def __attrs_post_init__(self) -> None:
        if self.base_url is not None:
            _check_url(self.base_url, "base_url")
        if self.key_env is not None and not (self.base_url and self.key_env in os.environ):
            # The message does not repeat the name, which may be the key itself by mistake.
            raise InputError("key_env must name an environment variable, and needs a base_url")
        if self.max_cost is not None and self.is_hosted and not self.reports_cost:
            raise InputError(
                f"{self.name} reports no costs, so max_cost would stop nothing;"
                " use max_total_tokens or max_calls"
            )

    @classmethod
    def vet(cls, origins: Mapping[str, Path | None]) -> dict[str, str]:
        """Refuses `key_env` unless the user gave both it and `base_url` directly."""
        if "key_env" in origins and (origins["key_env"] or origins.get("base_url", True)):
            return {
                "key_env": "llm.key_env sends a secret to llm.base_url, so both must be given with"
                " --set, and neither by a pipeline file"
            }
        return {}

    @property
    def url(self) -> str:
        """The base URL that requests go to."""
        return (self.base_url or self._paired_url).rstrip("/")

    @property
    def identity(self) -> str:
        """The backend, the model, the URL and the reasoning effort."""
        return " ".join(filter(None, [self.name, self.model, self.url, self.reasoning_effort]))

    @property
    def key(self) -> str | None:
        """The key that may be sent to `url`."""
        if not self.key_env and self.url != self._paired_url:
            return None
        variable = self.key_env or f"{self.prefix}_API_KEY"
        key = os.environ.get(variable, "").strip()
        if not key and self.is_hosted:
            raise InputError(f"{self.name} needs a key in the environment variable {variable}")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds characters that no key has")
        return key or None

    @property
    def is_hosted(self) -> bool:
        """Whether requests go to the provider's own service."""
        return self.url == self.home and self.home.startswith("https:")

    @property
    def is_local(self) -> bool:
        """Whether the server is on this machine, and so is reached without a proxy."""
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")

    @cached_property
    def learned(self) -> Learned:
        """What this process knows of the model so far."""
        return Learned(ROOM_TO_THINK if self.is_hosted and self.max_tokens is None else 0)

    def secrets(self) -> list[str]:
        """Returns the keys in the environment, with the one that `key_env` names."""
        return [*super().secrets(), self.key or ""]

    @abstractmethod
    def sdk(self) -> ModuleType:
        """Imports the provider's SDK."""

    @abstractmethod
    def settings(self, request: Request, limit: int) -> Settings:
        """Returns the sampling settings to send, given the limit on the reply's tokens."""

    @abstractmethod
    def send(self, options: dict[str, Any], request: Request, settings: Settings) -> Any:
        """Returns the SDK's awaitable call, on a client that is made with these options."""

    @abstractmethod
    def read(self, request: Request, response: Response) -> Reply:
        """Returns the reply in a successful response."""

    def learn_from(self, rejection: Response, settings: Settings) -> bool:
        """Notes any of these settings that the model does not take, and says if there was one."""
        return False

    def prepare(self, requests: Sequence[Request]) -> None:
        """Raises any error about the key or the SDK before the first call."""
        _ = self.key, self.sdk(), self.learned  # once, and before the threads start

    def complete(self, request: Request) -> Reply:
        """Sends the request, and again with other settings for as long as the model asks."""
        room = self.learned.room
        while True:
            settings = self.settings(request, max(room, request.max_tokens))
            try:
                response = self.post(request, settings)
                if response.is_success:
                    self.learned.room = min(room, self.learned.room)
                    return attrs.evolve(self.read(request, response), settings=settings)
                if self.learn_from(response, settings):
                    continue
                if room <= request.max_tokens or not response.blames_length:
                    return attrs.evolve(self._read_rejection(response), settings=settings)
                room //= 2  # the model has less room than our default asks for
            except ProviderError as error:
                error.settings = settings
                raise

    def post(self, request: Request, settings: Settings) -> Response:
        """Sends one request. The SDK is left no retries, and no key to fall back on."""
        from heurion.llm_backends.transport import exchange

        options = {"api_key": self.key or _NO_KEY, "base_url": self.url, "max_retries": 0}
        return exchange(self, lambda c: self.send(options | {"http_client": c}, request, settings))

    def unfinished(self, reply: Reply, reason: str) -> TransientError:
        """Returns the error for a reply that the provider ended early, for a reason of its own."""
        cause = f"the provider ended the reply early: {reason}"
        failed = attrs.evolve(reply, text=cause, ending="failed")
        return TransientError(cause, self.retries, reply=failed)

    def set_headers(self, headers: MutableMapping[str, str]) -> None:
        """Removes what an SDK takes from the environment, unless it is meant for this address.

        The SDKs would send such headers, as from OPENAI_CUSTOM_HEADERS, to any URL.
        """
        is_own_sdk = self.prefix == self.sdk().__name__.upper()
        if not (is_own_sdk and self.url == self._paired_url):
            for name in set(headers) - _PLAIN_HEADERS - _SDK_HEADERS:
                del headers[name]
            if self.key:
                headers["authorization"] = f"Bearer {self.key}"
        elif headers.get("authorization") == f"Bearer {_NO_KEY}":
            del headers["authorization"]

    def _read_rejection(self, response: Response) -> Reply:
        """A prompt that is refused or too long spoils only its own sample. All else is raised."""
        cause = f"{self.url} answered {response.status}: {response.words}"
        if response.is_refusal:
            return Reply(cause, ending="refusal")
        if response.is_too_long:
            return Reply(cause, ending="context")
        if response.is_transient:
            timed_out = response.code in (408, 504, 524)  # the model may have gone on writing
            lost = Reply(cause, ending="lost") if timed_out else None
            raise TransientError(cause, self.retries, response.delay, lost)
        raise ProviderError(cause + self._hint(response))

    def _hint(self, response: Response) -> str:
        if "location" in response.headers:
            return f" (a redirect to {response.headers['location']}, which is not followed)"
        if response.code in (401, 403) and not self.key:
            return (
                f" (no key was sent: to pair one with this URL, set {self.prefix}_BASE_URL and"
                f" {self.prefix}_API_KEY, or --set both llm.base_url and llm.key_env)"
            )
        if response.code == 402:
            return " (the account has no credit)"
        if response.code < 300 and response.body is None:
            return " (this is not JSON, so check base_url)"
        if (response.delay or 0) > LONGEST_DELAY:
            return f" (it asks for a wait of {response.delay:g} s)"
        return ""

    @property
    def _paired_url(self) -> str:
        variable = f"{self.prefix}_BASE_URL"
        url = os.environ.get(variable, "").strip() or self.home
        _check_url(url, variable)
        return url.rstrip("/")
