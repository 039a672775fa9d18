import attrs
import pytest

from heurion import InputError, Source
from heurion.io.stored import Format, append_line


@attrs.frozen
class Note:
    text: str
    worth: float | None = None
    outcome: float | str = 0


NOTE = Format(Note, "a note", upgrades=(lambda fields: {"text": fields["words"]},))


def test_an_earlier_version_is_upgraded():
    assert NOTE.read(Source("n", b'{"format": 1, "words": "a"}')) == Note("a")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{", "not a note"),
        (b"[]", "no 'format'"),
        (b'{"format": 3}', "newer Heurion"),
        (b'{"format": 2}', "missing at text"),
        (b'{"format": 2, "text": 5}', "at text"),
        (b'{"format": 2, "text": "", "worth": "5"}', "at worth"),
    ],
)
def test_damage_is_named(content, cause):
    with pytest.raises(InputError, match=cause):
        NOTE.read(Source("n", content))


def test_a_torn_line_loses_only_itself(tmp_path):
    path, notes = tmp_path / "notes.jsonl", [Note("a", 10**20 + 1, "b"), Note("c", None, 3)]
    append_line(path, NOTE.fields(notes[0]))
    path.write_bytes(path.read_bytes() + b'{"format": 2, "te')
    append_line(path, NOTE.fields(notes[1]))
    assert list(NOTE.read_lines(Source.open(path))) == notes
