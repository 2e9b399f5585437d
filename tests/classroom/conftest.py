from pathlib import Path

import pytest

from tests.classroom.support import CLASSES


@pytest.fixture
def lecture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("set.yaml").write_bytes((CLASSES / "lecture.yaml").read_bytes())


@pytest.fixture
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
