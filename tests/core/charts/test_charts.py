import json
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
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


@pytest.fixture
def server():
    """The address of a local server, and the paths that it has been asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{running.server_port}/file", asked
        running.shutdown()


@pytest.mark.parametrize("name", ["c.png", "c.pdf"])
def test_a_picture_fetches_neither_data_nor_images(tmp_path, server, name):
    address, asked = server
    image = {"type": "image", "url": address, "width": 9, "height": 9}
    for spec in (SPEC | {"data": {"url": address}}, {"data": {"values": [{}]}, "mark": image}):
        with suppress(HeurionError):
            save_chart(spec, tmp_path / name)
    assert asked == []


@given(st.text('\\u01bf<>/"\n\té'))
def test_json_keeps_text_and_opens_no_tag(text):
    assert json.loads(to_json(text)) == text
    assert "<" not in to_json(text)
