import pytest
from hypothesis import given
from hypothesis import strategies as st

from heurion import InputError, Output, Slot
from heurion.evolution.extraction import code_in, split_rules

INPUTS = dict.fromkeys(["weight", "idle", "moved", "critical", "makespan"], "")
INPUTS |= dict.fromkeys(["previous_makespan", "best_makespan"], "")
UPDATE = Slot("update", "", INPUTS, (Output("weight", ""),))
TENURE = Slot("tenure", "", INPUTS, (Output("tenure", ""),))
RULE = "def update(weight, idle):\n    return weight + 2 * idle"


def read(reply):
    return UPDATE.compile(split_rules(code_in(reply), [UPDATE])["update"])


@pytest.mark.parametrize(
    "reply",
    [
        RULE,
        f"```python\n{RULE}\n```",
        f"```\n{RULE}```",
        f"```Python \r\n{RULE}\r\n```\r\n",
        f"Sure! Here it is: ```python\n{RULE}\n```\nIt's simple.",
        f"```python\n{RULE}\n",
        'def f(weight, idle):\n     """One blank too many."""\n    return weight + 2 * idle',
        f"Here's my rule:\n\n{RULE}\n\nIt adds twice the idle time.",
        "1.\n   ```python\n   def f(weight, idle):\n       return weight + 2 * idle\n   ```",
        f"Was:\n```python\ndef update():\n    return 0\n```\nAfter:\n```python\n{RULE}\n```",
        f"```python\nimport os\n{RULE}\n\nidle = input()\nprint(update(1, idle))\n```",
        f"```python\n{RULE}\n```\nUse it so:\n```python\nupdate(1, 2)\n```",
        "```python\nA = 2\nB = A\ndef f(weight, idle):\n    return weight + B * idle\n```",
        "```python\ndef f(weight, idle):\n    y = weight + 2 * idle\n    return y\ny = f(1, 2)```",
        "def update(weight):\n    return weight + 2 * idle",
        "def update():\n    weight += 2 * idle\n    return weight",
        "return weight + 2 * idle",
        "`weight + 2 * idle`",
        "```python\nnew_weight = weight + 2 * idle\n```",
    ],
)
def test_finds_the_rule_however_it_is_wrapped(reply):
    rule = read(reply)
    assert rule(weight=1, idle=3) == 7
    assert "def update(" in rule.text


def test_helpers_and_their_constants_stay_with_the_rule_that_calls_them():
    code = (
        "K = 3\ndef rule(x):\n    return outer(x)\ndef inner(v):\n    return K * v\n"
        "def outer(v):\n    return inner(v) + 1\n"
    )
    slot = Slot("slope", "", {"x": ""}, (Output("y", ""),))
    (text,) = split_rules(code, [slot]).values()
    assert slot.compile(text)(x=2) == 7


def test_keeps_comments():
    assert "# why" in read("def f(idle):\n    # why\n    return idle").text


def test_gives_each_slot_the_function_of_its_name():
    reply = f"```python\ndef tenure():\n    return 5\n```\nand\n```python\n{RULE}\n```"
    assert split_rules(code_in(reply), [UPDATE, TENURE]) == {
        "update": RULE,
        "tenure": "def tenure():\n    return 5",
    }
    with pytest.raises(InputError, match="no function named update or tenure"):
        split_rules("def f():\n    return 1", [UPDATE, TENURE])


@given(st.lists(st.sampled_from([*RULE.split(" "), "```", "\n", " ", "\0", "\f", "python", "é"])))
def test_any_text_is_a_rule_or_a_message(pieces):
    try:
        outcome = read("".join(pieces)).text
    except InputError as error:
        outcome = error.cause
    assert outcome


def test_real_replies_of_a_small_model(data):
    valid = 0
    for path in (data / "llm/replies/smollm2-rules").iterdir():
        try:
            valid += bool(read(path.read_text(encoding="utf-8")))
        except InputError:
            continue
    assert valid == 11
