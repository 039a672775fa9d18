import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from heurion import HeurionError, InputError
from heurion.charts.saving import require_chart_format, save_chart, to_json

SPEC = {"data": {"values": [{"name": "a\x00<&\ud800"}]}, "mark": "text"}
SPEC |= {"encoding": {"text": {"field": "name"}}}


@pytest.mark.parametrize(
    ("name", "head"),
    [("c.svg", b"<svg"), ("c.PNG", b"\x89PNG"), ("c.pdf", b"%PDF"), ("c.html", b"<!doctype")],
)
def test_the_ending_chooses_the_format(tmp_path, name, head):
    save_chart(SPEC, tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(head)


def test_an_unknown_ending_is_refused():
    with pytest.raises(InputError, match=r"c\.jpg: .* \.html, \.svg, \.png, \.pdf"):
        require_chart_format(Path("c.jpg"))


def test_a_missing_package_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    with pytest.raises(HeurionError, match="extra 'charts'"):
        require_chart_format(Path("c.svg"))


def test_a_faulty_specification_is_one_message(tmp_path):
    with pytest.raises(HeurionError, match="cannot be drawn"):
        save_chart({"mark": "nonsense"}, tmp_path / "c.svg")


@given(st.text('\\u01bf<>/"\n\té'))
def test_json_keeps_text_and_opens_no_tag(text):
    assert json.loads(to_json(text)) == text
    assert "<" not in to_json(text)
