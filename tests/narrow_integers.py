"""Simulates NumPy 1.26 on Windows, whose default integer has 32 bits.

Methods of arrays cannot be patched, so the package's calls are rewritten as it is imported.
"""

import ast
import builtins
from importlib.machinery import SourceFileLoader

import numpy as np

# These give the default integer, unless an argument has or names a wider type.
FUNCTIONS = {
    *("arange", "array", "asarray", "ascontiguousarray", "empty", "fromiter", "full", "ones"),
    *("zeros", "append", "concatenate", "diff", "hstack", "insert", "repeat", "stack", "tile"),
    *("astype", "cumsum", "prod", "reduce", "reduceat", "sum", "permutation"),
}


def is_wide(value):
    if isinstance(value, list | tuple):
        return any(map(is_wide, value))
    if isinstance(value, str):
        return value in ("i8", "int64")
    if isinstance(value, int):
        return abs(value) >= 2**31
    if isinstance(value, type | np.dtype):
        return value is not int and np.dtype(value) == np.int64
    return getattr(value, "dtype", None) == np.int64 or getattr(value, "format", "") in ("l", "q")


def narrowed(function):
    def call(*args, **options):
        result = function(*args, **options)
        given = [getattr(function, "__self__", None), *args, *options.values()]
        if options.get("dtype") is int or any(arg is int for arg in args):
            given = []
        narrow = isinstance(result, np.ndarray | np.generic) and result.dtype == np.int64
        return result.astype(np.int32) if narrow and not is_wide(given) else result

    return call


class NarrowCalls(ast.NodeTransformer):
    def visit_Call(self, node):
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr in FUNCTIONS:
            node.func = ast.Call(ast.Name("narrowed", ast.Load()), [node.func], [])
        return node


def compile_narrowed(source, path):
    tree = ast.fix_missing_locations(NarrowCalls().visit(ast.parse(source)))
    return compile(tree, path, "exec")


def simulate():
    """Rewrite all modules of the package that are imported from now on."""
    get_code = SourceFileLoader.get_code

    def get_narrowed_code(loader, name):
        if name.partition(".")[0] != "nx_neo":
            return get_code(loader, name)
        return compile_narrowed(loader.get_source(name), loader.path)

    builtins.narrowed, SourceFileLoader.get_code = narrowed, get_narrowed_code
