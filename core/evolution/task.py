"""The task that a model is set, which a record keeps so that it outlives edits to the code."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import attrs

from heurion.batch.fingerprint import digest
from heurion.evolution.extraction import split_rules
from heurion.evolution.history import Evolution
from heurion.io.files import Source
from heurion.io.stored import Format, to_json
from heurion.llm import Client
from heurion.llm.journal import LOG
from heurion.pipeline import Pipeline
from heurion.rules import Slot, describe_language

ROLE = "You design rules that make an optimization solver find better solutions."
FITNESS = (
    "Fitness is the solver's mean gain in % over the starting rule, less a small charge for each"
    " operation in the rule. Higher is better."
)


@attrs.frozen
class Task:
    """All that the prompts take from Heurion's code and from plugins, as opposed to the user.

    Replies are found by a hash of their prompt. So an evolution that resumes or replays uses the
    recorded task, even if a docstring has been reworded or a slot has gained inputs since.
    """

    text: str
    """Describes the problem, the slots, the rule language and the fitness."""
    inputs: dict[str, list[str]]
    """The names of each slot's inputs."""
    start: dict[str, str]
    """The text of each slot's starting rule."""

    @classmethod
    def of(cls, pipeline: Pipeline, names: Sequence[str]) -> Self:
        """Returns the task of evolving the named slots, in today's words."""
        slots = [pipeline.rules[name].slot for name in names]
        parts = [
            ROLE,
            f"Problem: {pipeline.problem.describe().strip()}",
            *(f"Rule `{slot.name}`: {slot.explain()}" for slot in slots),
            f"{describe_language(slots)} {FITNESS}",
        ]
        return cls(
            "\n\n".join(parts),
            {slot.name: list(slot.inputs) for slot in slots},
            {s.name: split_rules(pipeline.rules[s.name].text, [s])[s.name] for s in slots},
        )

    @classmethod
    def from_log(cls, folder: Path, stored: Evolution) -> Self | None:
        """Recovers the task of a folder that Heurion 0.1 wrote, from the first logged prompt."""
        try:
            with (folder / LOG).open("rb") as log:
                text = json.loads(log.readline())["system"]
        except (OSError, ValueError, KeyError):
            return None
        listings = re.findall(r"\nInputs:\n(.*?)\nReturns:\n", text, re.DOTALL)
        if not text.startswith(ROLE) or len(listings) < len(stored.slots):
            return None
        names = (re.findall(r"^- (\w+): ", listing, re.MULTILINE) for listing in listings)
        text = text.removesuffix(f"\n\n{stored.pipeline['evolve']['note'].strip()}")
        return cls(text, dict(zip(stored.slots, names, strict=False)), stored.candidates[0].code)

    def fits(self, current: "Task", slots: Mapping[str, Slot]) -> bool:
        """Whether this task has the slots of `current`, and starting rules that act the same."""
        return list(self.start) == list(current.start) and all(
            set(self.inputs[name]) <= set(slots[name].inputs)
            and slots[name].compile(text).program
            == slots[name].compile(current.start[name]).program
            for name, text in self.start.items()
        )

    def restrict(self, slot: Slot) -> Slot:
        """Returns the slot with only those inputs that the task describes."""
        fields = attrs.asdict(slot, recurse=False)
        fields["inputs"] = {name: slot.inputs[name] for name in self.inputs[slot.name]}
        return Slot(**fields)


_FORMAT = Format(Task, "the task of an evolution")


class Record:
    """Keeps the task, and the errors of invalid rules, among the model's stored replies.

    Both are quoted in prompts, so an evolution that resumes or replays must get them back as they
    were, whatever today's code would say.
    """

    def __init__(self, client: Client | None, current: Task, slots: Mapping[str, Slot]) -> None:
        self._client = client
        self.task = current
        """The recorded task if there is one that fits, or else the current one."""
        if client and (text := client.recall_text("task")):
            recorded = _FORMAT.read(Source("the recorded task", text.encode()))
            self.task = recorded if recorded.fits(current, slots) else current

    def keep_task(self) -> None:
        """Stores the task. Call it once a model has replied: until then, edits should apply."""
        assert self._client is not None
        self._client.record_text("task", to_json(_FORMAT.fields(self.task)))

    def refusal(self, code: str, error: str | None) -> str | None:
        """Returns the error for which this code was refused before, or else stores `error`."""
        if not self._client or not code:  # then no prompt quotes the error
            return error
        key = f"refusal-{digest(code)[:16]}"
        if error:
            self._client.record_text(key, error)
        return self._client.recall_text(key)


def upgrade_record(client: Client, folder: Path, stored: Evolution) -> None:
    """Adds to the replies in `folder` what `Record` keeps, if Heurion 0.1 wrote them."""
    is_old = len(stored.candidates) > 1 and not client.recall_text("task")
    if is_old and (task := Task.from_log(folder, stored)):
        record = Record(client, task, {})
        for candidate in stored.candidates:
            if "" in candidate.code:
                record.refusal(candidate.code[""], candidate.error)
        record.keep_task()
