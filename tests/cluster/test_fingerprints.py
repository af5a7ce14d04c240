"""A plugin's stamp follows all of its code, wherever that is installed."""

import sys
from functools import partial
from importlib import import_module

import pytest

from tests.cluster.conftest import PLUGIN
from workbench.engine.plugins.discovery import Plugin
from workbench.engine.plugins.registry import Registry

FILES = {
    "stamped/__init__.py": "",
    "stamped/entry.py": PLUGIN,
    "stamped/deep/maths.py": "def late():\n    import stamped_helper\n",
    "stamped_helper.py": "if False:\n    a = 1\n    b = 2\n",
    "unrelated.py": "",
}


def stamp(folder, files):
    for name, code in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(code.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        registry = Registry(plugins=[Plugin("mine", partial(import_module, "stamped.entry"))])
    del sys.modules["stamped"], sys.modules["stamped.entry"]
    return registry.stamps["mine"]


@pytest.mark.parametrize(
    ("name", "code", "is_same"),
    [
        ("stamped/deep/maths.py", FILES["stamped/deep/maths.py"] + "k = 2", False),
        ("stamped_helper.py", "if False:\n    a = 1\nb = 2\n", False),
        ("stamped/entry.py", PLUGIN.replace("\n", "\r\n"), True),
        ("unrelated.py", "k = 2", True),
    ],
)
def test_which_changes_count(tmp_path, name, code, is_same):
    here, there = stamp(tmp_path / "here", FILES), stamp(tmp_path / "there", FILES | {name: code})
    assert (here == there) == is_same
