"""Imports follow the data: a module may import from its own layer, and from those before it."""

import ast
from fnmatch import fnmatch

import pytest

LAYERS = {  # as on the architecture page
    "base": "errors files settings device processes catalogue",
    "boxes and words": "grounding* text*",
    "records": "data*",
    "features": "backbone data.cache",
    "models": "network search parts result config captioner models topdown* pagnet* aligned* training.batches "
    "training.recipe training.checkpoints",
    "metrics": "metrics*",
    "training": "training* pagnet.diagnostic",
    "interfaces": "viz* exercises* book cli __init__ __main__",
}


def layer(module):
    """The longest pattern that fits decides."""
    fits = [(len(p), n) for n, patterns in enumerate(LAYERS.values()) for p in patterns.split() if fnmatch(module, p)]
    return max(fits)[1]


def imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("wsgic_lib"):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (f"{alias.name}.__init__" for alias in node.names if alias.name.startswith("wsgic_lib"))


def upward(module, source, package):
    found = []
    for name in imports(source):
        parts = name.split(".")[1:]
        target = ".".join(parts if package.joinpath(*parts).with_suffix(".py").exists() else parts[:-1]) or parts[0]
        found += [f"{module} imports {target}"] * (layer(target) > layer(module))
    return found


@pytest.fixture
def package(root):
    return root / "wsgic_lib"


def test_no_module_imports_from_a_later_layer(package):
    modules = {".".join(path.relative_to(package).with_suffix("").parts): path for path in package.rglob("*.py")}
    assert [fault for name, path in modules.items() for fault in upward(name, path.read_text("utf-8"), package)] == [
        "result imports viz.viewer"  # only when a notebook asks a result to show itself
    ]


def test_an_import_against_the_flow_is_noticed(package):
    for line in ("from wsgic_lib.metrics.captions import cider", "from wsgic_lib.training import loop"):
        assert upward("topdown.rgm", line, package)
