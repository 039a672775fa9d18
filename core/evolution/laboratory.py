"""An evolution in progress: what an evolver is given, and where it reports."""

from collections.abc import Callable, Sequence
from statistics import fmean

import attrs
import numpy as np

from heurion.contracts import Reply, Request
from heurion.errors import HeurionError, InputError
from heurion.evolution.extraction import code_in, split_rules
from heurion.evolution.history import Candidate, Generation, Suggestion, fitness_of
from heurion.evolution.judging import Judge
from heurion.evolution.record import Record
from heurion.llm import Client, TruncatedPrompt, UnusableReply
from heurion.rules.program import Program

MAX_REFUSED = 3000
"""How many characters of an invalid reply are kept, to be shown to the model again."""


@attrs.frozen
class Answer:
    """A reply's text, or none and the reason why."""

    text: str
    flaw: str | None = None


class Laboratory:
    """Asks the model, parses its replies, evaluates them and records the generations.

    Each method that asks or evaluates takes a whole batch, whose items run concurrently.
    """

    def __init__(
        self, record: Record, judge: Judge, client: Client | None, changed: Callable[[str], None]
    ) -> None:
        pipeline, task = judge.runner.setup.pipeline, record.task
        self.problem = pipeline.problem
        self.slots = [task.restrict(pipeline.rules[name].slot) for name in judge.evolution.slots]
        self.note = judge.options.note
        """What the user wants the model to know."""
        self.task = "\n\n".join(filter(None, [task.text, self.note.strip()]))
        """The problem, the slots, the rule language, the fitness and the note, for prompts."""
        self.start = judge.start
        """The pipeline's own rules, whose fitness is 0."""
        self.rng = np.random.default_rng(judge.options.seed)
        self.history = judge.evolution

        self._judge, self._client, self._changed = judge, client, changed
        self._record = record
        self._known: dict[tuple[Program, ...], Candidate] = {}
        self._was_answered = False
        self._compile(self.start)

    @property
    def generation(self) -> int:
        """The number of the generation that is being bred, from 0."""
        return len(self.history.generations)

    @property
    def remaining(self) -> int:
        """How many more candidates may be evaluated."""
        return max(0, self._judge.options.evaluations - self.history.evaluations)

    @property
    def done(self) -> bool:
        """Whether the evaluations are spent, or the evolver has long found nothing new."""
        patience = self._judge.options.patience
        counts = [0, *(generation.evaluations for generation in self.history.generations)]
        has_stalled = len(counts) > patience and counts[-1] == counts[-1 - patience]
        return not self.remaining or has_stalled

    def ask(self, requests: Sequence[Request]) -> list[Answer]:
        """Returns the model's answers, in order.

        A truncated, refused or empty reply ends the run only if the model has given no others.
        """
        if not requests:
            return []
        if self._client is None:
            raise HeurionError("an evolver that asks a model must have uses_model = True")
        self._changed(f"waiting for the model ({requests[-1].label})")
        replies = self._client.ask_each(requests)
        self._was_answered |= any(isinstance(reply, Reply) for reply in replies)
        for reply in replies:
            if isinstance(reply, TruncatedPrompt if self._was_answered else UnusableReply):
                raise reply
        self._record.keep_task()
        return [Answer(r.text) if isinstance(r, Reply) else Answer("", str(r)) for r in replies]

    def enter(self, answer: Answer, origin: str, parents: Sequence[Candidate] = ()) -> Candidate:
        """Returns the candidate in a reply, which is new, invalid or a duplicate.

        A slot that the reply leaves out keeps the rule of the first parent, or the starting rule.
        """
        number = len(self.history.candidates)
        candidate = Candidate(number, self.generation, origin, [p.number for p in parents])
        self.history.candidates.append(candidate)
        shown = code = code_in(answer.text)
        error = None
        try:
            rules = split_rules(code, self.slots)
            for slot in self.slots:
                if slot.name in rules:
                    shown = rules[slot.name]  # the text that an error's line refers to
                    slot.compile(shown)
        except InputError as fault:
            error = f"line {fault.line}: {fault.cause}" if fault.line else fault.cause
        except RecursionError:
            error = "the code is nested too deeply"
        candidate.error = self._record.refusal(shown, error and (answer.flaw or error))
        if candidate.error:
            candidate.status, candidate.code = "invalid", {"": shown[:MAX_REFUSED]}
        else:
            candidate.code = (parents[0] if parents else self.start).code | rules
            self._compile(candidate)
        return candidate

    def _compile(self, candidate: Candidate) -> None:
        rules = [slot.compile(candidate.code[slot.name]) for slot in self.slots]
        candidate.cost = sum(rule.cost for rule in rules)
        original = self._known.setdefault(tuple(rule.program for rule in rules), candidate)
        if original is not candidate:
            candidate.status, candidate.same_as = "duplicate", original.number

    def evaluate(self, candidates: Sequence[Candidate]) -> list[Candidate | None]:
        """Gives the new candidates a fitness, as far as the evaluations last.

        Returns for each candidate the one that holds its fitness: itself, the one that it
        duplicates, or None if it has none.
        """
        if entrants := [c for c in candidates if c.status == "new"][: self.remaining]:
            self._changed(f"evaluating {len(entrants)} rules")
            self._judge.race(entrants)
        every = self.history.candidates
        originals = [c if c.same_as is None else every[c.same_as] for c in candidates]
        return [None if c.fitness is None else c for c in originals]

    def suggest(self, about: Candidate, text: str) -> Suggestion:
        """Files a suggestion, which the evolver may label later."""
        self.history.suggestions.append(Suggestion(self.generation, about.number, text))
        return self.history.suggestions[-1]

    def record(self, population: Sequence[Candidate], memory: str = "") -> None:
        """Ends a generation, whose population must have been evaluated."""
        history, members = self.history, [member.number for member in population]
        best, mean = fitness_of(history.ranking[0]), fmean(map(fitness_of, population))
        ended = Generation(self.generation, history.evaluations, members, best, mean, memory)
        history.generations.append(ended)
