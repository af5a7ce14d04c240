import os

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture
def plugin_folder(tmp_path, monkeypatch):
    """An empty folder from which plugins are loaded."""
    folder = tmp_path / "plugins"
    folder.mkdir()
    monkeypatch.setenv("WORKBENCH_PLUGIN_PATH", str(folder))
    return folder
