"""What an evolution stores beside the model's replies, so that they outlive edits to the code."""

from collections.abc import Sequence

from heurion.batch.fingerprint import digest
from heurion.evolution.history import Evolution
from heurion.evolution.task import Task
from heurion.io import Source
from heurion.io.stored import Format, to_json
from heurion.llm import Client
from heurion.pipeline import Pipeline

_FORMAT = Format(Task, "the task of an evolution")


class Record:
    """Keeps the task, and the errors of invalid rules, among the model's stored replies.

    Both are quoted in prompts, so an evolution that resumes or replays must get them back as they
    were, whatever today's code would say.
    """

    def __init__(
        self,
        client: Client | None,
        pipeline: Pipeline,
        slots: Sequence[str],
        stored: Evolution | None,
    ) -> None:
        """`stored` is the evolution that this one resumes, if any."""
        self._client = client
        self.task = Task.of(pipeline, slots)
        """The recorded task if there is one that fits, or else the current one."""
        if not (client and pipeline.llm):
            return
        first = Task.of_first_release(pipeline, slots)
        if text := client.recall_text("task"):
            recorded = _FORMAT.read(Source("the recorded task", text.encode()))
            if recorded.fits(self.task, pipeline) or recorded.fits(first, pipeline):
                self.task = recorded
        elif stored and len(stored.candidates) > 1:  # only Heurion 0.1 kept replies with no task
            self.task = first
            for candidate in stored.candidates:
                self.refusal(candidate.code.get("", ""), candidate.error)
            self.keep_task()
        elif pipeline.llm.is_replay:
            self.task = first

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
