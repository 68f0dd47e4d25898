import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "translator"
LAYERS = ["cli", "web", "training", "evaluation", "service", "folders", "comparison", "translation", "models", "engine"]
LAYERS += ["outputs", "formats", "detection", "text"]


def test_imports_point_only_down_the_layers():
    depth = {name: place for place, name in enumerate(LAYERS)}
    imports = {
        (path.relative_to(PACKAGE).parts[0].removesuffix(".py"), node.module.split(".")[1])
        for path in PACKAGE.rglob("*.py")
        if path.parent != PACKAGE or not path.name.startswith("__")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("translator.")
    }
    assert ("web", "service") in imports
    assert [pair for pair in imports if depth.get(pair[1], len(LAYERS)) < depth.get(pair[0], len(LAYERS))] == []
