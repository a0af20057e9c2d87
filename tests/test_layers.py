"""Imports run one way."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import agogic

ROOT = Path(agogic.__file__).parent

LAYERS = [
    {"errors", "limits", "text", "threads", "version"},
    {"files"},
    {"kernels"},
    {"search"},
    {"score", "audio"},
    {"performance"},
    {"methods"},
    {"papers", "analysis"},
    {"aligner"},
    {"result"},
    {"inputs"},
    {"view"},
    {"export"},
    {"api", "syncing", "demo"},
    {"corpus"},
    {"app"},
    {"cli"},
    {"__init__", "__main__"},
]


def imports(root):
    """For each module, those of the same tree that it imports, also inside functions and for type checking."""
    paths = {".".join(path.relative_to(root.parent).with_suffix("").parts): path for path in root.rglob("*.py")}

    def module(name):
        return next((one for one in (name, f"{name}.__init__") if one in paths), None)

    graph = {}
    for name, path in paths.items():
        targets = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                targets |= {module(alias.name) for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
                targets |= {module(f"{source}.{alias.name}") or module(source) for alias in node.names}
        graph[name] = targets - {None}
    return graph


def circle(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def test_each_package_imports_only_from_those_before_it():
    level = {name: index for index, names in enumerate(LAYERS) for name in names}
    edges = {(one.split(".")[1], other.split(".")[1]) for one, others in imports(ROOT).items() for other in others}
    assert ("aligner", "search") in edges
    assert {(one, other) for one, other in edges if one != other and level[other] >= level[one]} == set()


def test_no_modules_import_each_other_in_a_circle():
    assert circle(imports(ROOT)) == []


@pytest.mark.parametrize(
    "line",
    ["import top.part.a", "from top.part import a", "from .a import f", "def g():\n    from top.part.a import f"],
)
def test_a_circle_inside_a_package_is_seen(tmp_path, line):
    package = tmp_path / "top" / "part"
    package.mkdir(parents=True)
    (package / "a.py").write_text("from top.part.b import g")
    (package / "b.py").write_text(line)
    assert set(circle(imports(package.parent))) == {"top.part.a", "top.part.b"}
