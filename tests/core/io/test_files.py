import bz2
import gzip
import lzma
import zipfile

import pytest

from heurion import InputError, Source
from heurion.io import files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["a,1\n", "Müller;Fräse;€ 3\n", "é", "\xd72,0,\u2013,3\n"])
def test_text_is_the_same_in_every_encoding(text, encoding):
    assert Source("f", text.encode(encoding)).text == text


@pytest.mark.parametrize("encoding", ["cp1252", "cp1250", "mac_roman"])
def test_a_legacy_code_page_is_not_guessed(encoding):
    with pytest.raises(InputError, match="line 2: this is not text in UTF-8"):
        _ = Source("f", "machine\nSäge\n".encode(encoding)).text


def test_all_line_ends_become_line_feeds():
    assert Source("f", b"a\r\nb\rc\n").utf8 == b"a\nb\nc\n"


@pytest.mark.parametrize(
    "data", [b"\x00\x01\x02", b"\x81\x8d\x8f", b"\x89PNG\r\n\x1a\n\x00\x00\x00"]
)
def test_binary_content_is_refused(data):
    with pytest.raises(InputError, match="UTF-8"):
        _ = Source("f", data).text


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".XZ", lzma)])
def test_compression_is_undone_within_a_limit(tmp_path, monkeypatch, suffix, module):
    path = tmp_path / f"shop.csv{suffix}"
    path.write_bytes(module.compress(b"1 2\n" * 100))
    assert (Source.open(path).data, Source.open(path).suffix) == (b"1 2\n" * 100, ".csv")
    monkeypatch.setattr(files, "MAX_BYTES", 399)
    with pytest.raises(InputError, match="exceeds the limit"):
        Source.open(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"shop\.csv"):
        Source.open(path)


def test_an_archive_is_read_if_it_holds_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("shop.txt", "1 1")
        archive.writestr("__MACOSX/._shop.txt", "")
    assert Source.open(tmp_path / "a.zip").data == b"1 1"
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("other.txt", "")
    with pytest.raises(InputError, match="holds 2 files"):
        Source.open(tmp_path / "a.zip")


def test_a_failed_write_leaves_the_old_content(tmp_path, monkeypatch):
    path = tmp_path / "result.json"
    files.write_atomically(path, "old")

    def full_disk(self, data):
        self.write_text("ne")
        raise OSError

    monkeypatch.setattr(type(path), "write_bytes", full_disk)
    with pytest.raises(OSError):  # noqa: PT011
        files.write_atomically(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_text_beyond_ascii_has_a_lower_limit(monkeypatch):
    monkeypatch.setattr(files, "MAX_DECODED_BYTES", 4)
    assert Source("f", b"Fraese").text == "Fraese"
    with pytest.raises(InputError, match="beyond ASCII"):
        _ = Source("f", "Fräse".encode()).text
