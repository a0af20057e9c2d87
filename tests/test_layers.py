"""Imports run one way."""

import ast
from pathlib import Path

import agogic

LAYERS = [
    {"errors", "limits", "text", "threads", "version"},
    {"files"},
    {"search", "score", "audio"},
    {"performance"},
    {"methods"},
    {"papers"},
    {"aligner"},
    {"result"},
    {"inputs"},
    {"view"},
    {"export"},
    {"api", "demo"},
    {"corpus"},
    {"cli"},
    {"__init__", "__main__"},
]


def test_each_package_imports_only_from_those_before_it():
    root = Path(agogic.__file__).parent
    level = {name: index for index, names in enumerate(LAYERS) for name in names}
    edges = set()
    for path in root.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "agogic":
                targets = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                edges |= {(Path(path.relative_to(root).parts[0]).stem, target) for target in targets}
    assert ("aligner", "search") in edges
    assert {(one, other) for one, other in edges if one != other and level[other] >= level[one]} == set()
