import pytest
from hypothesis import settings

from backprop_tutor.terminal.console import console

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the real data folder."""
    folder = tmp_path / "home"
    monkeypatch.setenv("BACKPROP_TUTOR_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    """Whatever terminal the tests are run in."""
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", "24")
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    console.cache_clear()
