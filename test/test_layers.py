"""Imports run one way."""

import ast
from pathlib import Path

import asvm_ros

# Each may import only those before it.
LAYERS = [
    *("errors", "arrays", "compiled", "files", "progress", "stamps", "startup"),
    *("motion", "robot", "demos", "learning", "skills", "job", "sim", "teachers", "scenarios", "view"),
    *("graph", "processes", "launching", "nodes", "cli", "__init__", "__main__"),
]
ROOT = Path(asvm_ros.__file__).parent


def imports():
    for file in ROOT.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    yield file.relative_to(ROOT), f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")


def test_no_layer_imports_one_above_it():
    for file, (package, *names) in imports():
        if package == "asvm_ros" and names:
            assert LAYERS.index(names[0]) <= LAYERS.index(file.with_suffix("").parts[0]), (file, names)


def test_only_nodes_import_ros_and_only_the_simulation_mujoco():
    for package, layer in (("rclpy", "nodes"), ("mujoco", "sim")):
        assert {file.parts[0] for file, names in imports() if names[0] == package} == {layer}
