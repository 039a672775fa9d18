"""The contract of an LLM provider."""

import os
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

import attrs

from heurion.contracts.plugin import Plugin, option

Ending = Literal["complete", "length", "context", "refusal", "failed", "lost"]
"""How a reply ended. With "length" it was cut off, and with "context" the prompt did not fit. With
"failed" the provider gave no answer for another reason. "lost" stands for an attempt whose reply
never arrived, as after a timeout, and which may have been charged for."""

MAX_REPLY_BYTES = 4 * 2**20
"""Several times what a model can write in one reply."""


@attrs.frozen
class Request:
    """One sample of one prompt. To draw several samples, ask with equal requests."""

    prompt: str
    system: str = attrs.field(default="", kw_only=True)
    temperature: float = attrs.field(default=1.0, kw_only=True)
    max_tokens: int = attrs.field(default=1000, kw_only=True)
    """Room for the answer itself. A backend may allow more, for a model that thinks first."""
    label: str = attrs.field(default="prompt", kw_only=True)
    """What the request is for, such as "crossover", for the log and the names of files."""
    key: str = attrs.field(default="", kw_only=True)
    """Set by the client: a hash of the label and the text, and the number of the sample."""
    place: tuple[int, int] = attrs.field(default=(1, 1), kw_only=True)
    """Set by the client: the number of the batch, and the position in it."""


@attrs.frozen
class Reply:
    """A model's answer to one request. The text is untrusted data."""

    text: str
    prompt_tokens: float | None = None
    """As the provider reports it. Some write a count as 8.0."""
    reply_tokens: float | None = None
    """Including any thinking."""
    cost: float | None = attrs.field(default=None, kw_only=True)
    """In US dollars, if the provider reports it."""
    author: str = attrs.field(default="", kw_only=True)
    """Who wrote the text: as a rule, the model that the provider names."""
    ending: Ending = attrs.field(default="complete", kw_only=True)
    """Unless this is "complete" or "length", the text holds the explanation."""
    settings: Mapping[str, Any] | None = attrs.field(
        default=None, kw_only=True, eq=False, repr=False
    )
    """The sampling settings that were sent, for the log. None stands for the request's own."""


@attrs.frozen
class LLMBackend(Plugin):
    """Completes a prompt.

    Only `complete` is required. `heurion.llm.Client` adds the rest for every backend: the log, the
    cache, concurrency, counts and caps, and the checks that a reply is whole and holds no key.
    """

    is_free: ClassVar[bool] = False
    """Whether calls never cost anything, so that `max_cost` holds without reported costs."""
    is_replay: ClassVar[bool] = False
    """Whether it repeats a recorded run, and so can answer only the prompts of that run."""
    context_advice: ClassVar[str] = "choose a model with a larger context, or lower llm.max_tokens"
    """What a user can do about a prompt that does not fit."""

    temperature: float | None = option(None, "Overrides each request's.", low=0, high=2)
    max_tokens: int | None = option(None, "The limit on one reply, thinking included.", low=1)
    concurrency: int = option(4, "Calls under way at once.", low=1, high=64)
    max_calls: int | None = option(None, "No call starts once a run has made so many.", low=0)
    max_total_tokens: int | None = option(
        None, "No call starts once a run's prompts and replies have taken so many.", low=0
    )
    max_cost: float | None = option(
        None, "No call starts once the provider has reported so many US dollars.", low=0
    )
    folder: Path | None = option(
        None, "For the log and the cache; run and evolve use one inside --out."
    )

    @classmethod
    def vet(cls, origins: Mapping[str, Path | None]) -> dict[str, str]:
        """Returns the options that may not be set where they are, each with the reason.

        `origins` maps each option that is set to its pipeline file, which may be a stranger's, or
        to None if the user gave it directly.
        """
        return {}

    @abstractmethod
    def complete(self, request: Request) -> Reply:
        """Returns the model's reply. It is called from several threads at once.

        After a `heurion.llm.TransientError` the client tries again. Any other exception ends the
        run with its message.
        """

    def prepare(self, requests: Sequence[Request]) -> None:
        """Gets ready for a batch. It is called in the asking thread, before any `complete`."""

    @property
    def identity(self) -> str:
        """Names the model. Cached replies serve only a backend of the same identity.

        By default it consists of the name and the options that the subclass adds.
        """
        common = attrs.fields_dict(LLMBackend)  # type: ignore[type-abstract]
        own = attrs.asdict(self, filter=lambda field, _: field.name not in common)
        return " ".join([self.name, *map(str, own.values())])

    @property
    def author_name(self) -> str | None:
        """Who will write the replies, where the user says so and `identity` does not tell."""
        return None

    def recorded(self, key: str) -> str | None:
        """Returns what a run stored by `Client.record_text`, if this backend repeats that run."""
        return None

    def secrets(self) -> list[str]:
        """Returns the keys to redact from replies and errors, since providers echo them."""
        return [value for name, value in os.environ.items() if name.endswith("_API_KEY")]
