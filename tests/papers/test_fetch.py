"""`datasets fetch` against a server on loopback."""

import hashlib
import json
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pairlens.storage.downloads import data_sets, lexical


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A served folder with two files, which are then the only data set."""
    root = tmp_path / "site"
    (root / "set").mkdir(parents=True)
    (root / "set/plain.txt").write_text("one\n")
    with zipfile.ZipFile(root / "set/packed.zip", "w") as archive:
        archive.writestr("deep/gold.txt", "two\n")
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    files = [
        {
            "name": name,
            "address": name,
            "sha256": hashlib.sha256((root / name).read_bytes()).hexdigest(),
        }
        for name in ("set/plain.txt", "set/packed.zip")
    ]
    files[1]["member"] = "gold.txt"
    url = f"http://127.0.0.1:{server.server_port}/"
    listed = [
        {"title": "A set", "credit": "its makers", "terms": "CC0", "base": url, "files": files}
    ]
    (tmp_path / "sources.json").write_text(json.dumps(listed))
    monkeypatch.setattr(data_sets, "SOURCES", tmp_path / "sources.json")
    monkeypatch.setattr(lexical, "NLTK", {})
    yield root, url
    server.shutdown()
    server.server_close()


def test_files_are_fetched_once_unpacked_and_mended(cli, here, site):
    first = cli("datasets", "fetch")
    assert first.status == 0 and "Terms: CC0" in first.out and "2 of them downloaded" in first.out
    assert (here / "data/set/gold.txt").read_text() == "two\n"
    assert "0 of them downloaded" in cli("datasets", "fetch").out
    (here / "data/set/plain.txt").write_text("cut")
    assert "1 of them downloaded" in cli("datasets", "fetch", "--mirror", site[1]).out
    assert (here / "data/set/plain.txt").read_text() == "one\n"


def test_a_changed_file_is_not_kept(cli, here, site):
    (site[0] / "set/plain.txt").write_text("other\n")
    call = cli("datasets", "fetch")
    assert call.status == 1 and "checksum" in call.err
    assert not (here / "data/set/plain.txt").exists()


def test_all_that_is_missing_is_named_with_a_remedy(cli, site, monkeypatch):
    (site[0] / "set/packed.zip").unlink()
    monkeypatch.setattr(lexical, "NLTK", {"corpora/absent": "A corpus"})
    call = cli("datasets", "fetch", "--nltk-index", f"{site[1]}index.xml")
    assert call.status == 1
    assert "Save it as data/set/packed.zip" in call.err and "NLTK_DATA" in call.err


def test_the_listed_checksums_are_those_of_the_data(shared):
    plain = [file for source in data_sets.data_sets() for file in source.files if not file.member]
    assert len(plain) > 70
    for file in plain:
        assert hashlib.sha256((shared / "data" / file.name).read_bytes()).hexdigest() == file.sha256
