import attrs

from heurion import LLMBackend, Reply, Request, hookimpl, option
from heurion.llm import Client


@attrs.frozen
class Parrot(LLMBackend):
    """Repeats the start of the prompt."""

    name = "parrot"

    words: int = option(2, "How many words to repeat.", low=1)

    def complete(self, request: Request) -> Reply:
        return Reply(" ".join(request.prompt.split()[: self.words]))


@hookimpl
def register_llm_backends():
    return [Parrot]


client = Client(Parrot(), folder="llm")
replies = client.ask([Request("Good morning to you")] * 3)
assert [reply.text for reply in replies] == ["Good morning"] * 3
assert client.usage()["calls"] == 3
