"""Prints, as JSON, the functions that the given Python files define and the names that they call or decorate with."""

import ast
import json
import sys
from typing import Iterator, Optional

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def is_property(function: ast.AST) -> bool:
    names = [ast.unparse(decorator) for decorator in function.decorator_list]
    return any(name.endswith(("property", ".setter", ".deleter")) for name in names)


def functions_in(node: ast.AST, owner: Optional[ast.ClassDef] = None) -> Iterator[dict]:
    """Leaves out properties: `a.b()` calls what the property returns."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, FUNCTIONS):
            if not is_property(child):
                inherits = bool(owner and owner.bases)
                yield {"name": child.name, "line": child.lineno, "isMethod": owner is not None, "inherits": inherits}
            yield from functions_in(child)
        else:
            yield from functions_in(child, child if isinstance(child, ast.ClassDef) else owner)


def name_of(callee: ast.expr, lines: list[bytes], call: Optional[ast.Call]) -> Iterator[dict]:
    if not isinstance(callee, (ast.Name, ast.Attribute)):
        return
    is_attribute = isinstance(callee, ast.Attribute)
    # Python counts bytes of UTF-8, and a language server units of UTF-16.
    end = len(lines[callee.end_lineno - 1][: callee.end_col_offset].decode().encode("utf-16-le")) // 2
    yield {
        "name": callee.attr if is_attribute else callee.id,
        "line": callee.end_lineno,
        "character": end - 1,
        "callLine": call and call.lineno,
        "isAttribute": is_attribute,
    }


def names_in(module: ast.Module, lines: list[bytes]) -> Iterator[dict]:
    for node in ast.walk(module):
        if isinstance(node, ast.Call):
            yield from name_of(node.func, lines, node)
        for decorator in getattr(node, "decorator_list", []):
            yield from name_of(decorator, lines, None)


def read(path: str) -> dict:
    with open(path, "rb") as file:
        source = file.read()
    module = ast.parse(source, path)
    return {"path": path, "functions": list(functions_in(module)), "names": list(names_in(module, source.splitlines()))}


json.dump([read(path) for path in sys.argv[1:]], sys.stdout)
