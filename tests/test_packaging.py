"""An install has all that the product imports, and loses nothing."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import bootstrap

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# The only modules that may import a package of an extra. The others use `extras.require`.
EXTRA_OF = {"compiled.py": "sim", "env.py": "gym", "policies.py": "gym"}


def names(requirements):
    return {re.match(r"[\w-]+", line)[0].lower().replace("_", "-") for line in requirements}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


def test_each_import_is_a_declared_dependency():
    providers = packages_distributions()
    for path in *(ROOT / "host").rglob("*.py"), *(ROOT / "sim").rglob("*.py"):
        extra = PROJECT["optional-dependencies"].get(EXTRA_OF.get(path.name), [])
        declared = names([*PROJECT["dependencies"], *extra])
        for module in set(imported(path)) - sys.stdlib_module_names - {"micropython"}:
            assert module.startswith("foreflex") or names(providers[module]) & declared, (
                f"{path} imports {module}"
            )


def test_bootstrap_keeps_an_environment_that_it_did_not_make(tmp_path, monkeypatch):
    monkeypatch.setattr(bootstrap, "ENV", tmp_path / ".venv")
    monkeypatch.setattr(bootstrap.subprocess, "call", lambda *_, **__: 0)
    for text in "first", "second":
        bootstrap.ENV.mkdir()
        (bootstrap.ENV / "mine").write_text(text)
        bootstrap.create_env()
    assert [path.read_text() for path in sorted(tmp_path.glob("*/mine"))] == ["first", "second"]
