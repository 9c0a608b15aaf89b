"""Static analysis of cells: the global names that they use, and their dependencies."""

import ast
import dis
import functools
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from types import CodeType

from IPython.core.inputtransformer2 import TransformerManager

FILENAME = "<analyzed cell>"
PARSE_ERRORS = (SyntaxError, ValueError, RuntimeError, MemoryError)
WORKSHEET_MODULES = {"math", "np", "bandits", "exercises"}  # imported for a lesson's answers
DYNAMIC_BUILTINS = {"exec", "globals"}
DYNAMIC_LINE_MAGICS = {"run", "load", "store", "pylab"}
PYTHON_MAGICS = {"time", "timeit", "prun", "capture"}  # their argument or body is Python
MAGIC_OPTIONS = re.compile(r"^(?:\s*(?:-[nrplsDT] *\S+|--?[a-z][\w-]*))*\s*")
EXTERNAL_STATE = re.compile(  # a global random number generator, or a file
    r"\brandom(\.(?!default_rng|Generator)\w| import)|\b(open|load\w*|read_\w+)\("
)
DEFINITION = re.compile(r"(?m)^(?:def |class |(?=\w+ *=))(\w+)")

warnings.filterwarnings("ignore", category=SyntaxWarning, module=FILENAME)


@dataclass
class GlobalNames:
    """How one cell uses the global namespace."""

    bound: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)  # bound by `def` or `class`
    imported: set[str] = field(default_factory=set)
    mutated: set[str] = field(default_factory=set)
    receivers: set[str] = field(default_factory=set)  # inputs on which a method is called
    inputs: set[str] = field(default_factory=set)  # whose values must come from another cell
    function_reads: set[str] = field(default_factory=set)  # read inside functions and classes
    is_dynamic: bool = False  # whether it may bind names that are not in `bound`

    def may_write(self, names: set[str], module_names: set[str]) -> bool:
        """Any method may modify its object, but a module's function is assumed not to."""
        written_names = self.bound | self.mutated | (self.receivers - module_names)
        return self.is_dynamic or not names.isdisjoint(written_names)


def expand_magics(source: str) -> str:
    """Return `source` as Python, with each magic replaced by the call that IPython makes."""
    return str(TransformerManager().transform_cell(source))


@functools.lru_cache(maxsize=2000)  # most cells recur in every submission of a class
def find_global_names(source: str) -> GlobalNames:
    """Analyze a cell, including the code under its magics. The result must not be modified."""
    try:
        tree = ast.parse(expand_magics(source), FILENAME)
        code = compile(tree, FILENAME, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        names = _analyze_bytecode(code)
        _analyze_tree(tree, names)
    except PARSE_ERRORS:
        return GlobalNames(bound=set(DEFINITION.findall(source)))
    return names


def find_module_names(sources: Sequence[str]) -> set[str]:
    return WORKSHEET_MODULES.union(*(find_global_names(source).imported for source in sources))


def select_dependencies(sources: Sequence[str], names: Iterable[str]) -> list[int]:
    """Return the indices of the cells that the values of `names` depend on, in order."""
    usages = [find_global_names(source) for source in sources]
    module_names = find_module_names(sources)
    required_names = set(names)
    selected: set[int] = set()
    while additions := {
        index
        for index, usage in enumerate(usages)
        if index not in selected and usage.may_write(required_names, module_names)
    }:
        selected |= additions
        required_names.update(*(usages[index].inputs for index in additions))
    return sorted(selected)


def is_isolated(sources: Sequence[str], name: str) -> bool:
    """Return whether the cells that `select_dependencies` omits cannot affect the value of `name`.

    They can through any variable that they share with the selected cells, through the global
    random number generators, and through files.
    """
    indices = select_dependencies(sources, [name])
    selected_names: set[str] = set()
    omitted_names: set[str] = set()
    variable_names: set[str] = set()
    for index, source in enumerate(sources):
        usage = find_global_names(source)
        variable_names |= usage.bound - usage.imported
        if index not in indices:
            omitted_names |= usage.bound | usage.inputs
        elif EXTERNAL_STATE.search(source):
            return len(indices) == len(sources)
        else:
            selected_names |= usage.bound | usage.inputs
    return not selected_names & omitted_names & variable_names


def count_common_statements(source: str, other_source: str) -> int:
    """Return the number of leading top-level statements that two cells have in common."""
    try:
        bodies = [ast.parse(expand_magics(text), FILENAME).body for text in (source, other_source)]
    except PARSE_ERRORS:
        return 0
    for index, (statement, other_statement) in enumerate(zip(*bodies, strict=False)):
        if ast.dump(statement) != ast.dump(other_statement):
            return index
    return min(map(len, bodies))


def _analyze_bytecode(code: CodeType) -> GlobalNames:
    """Bytecode, unlike `symtable`, keeps the order of accesses and omits comprehension targets."""
    names = GlobalNames()
    code_objects = [code]
    for current in code_objects:
        code_objects += [value for value in current.co_consts if isinstance(value, CodeType)]
        for instruction in dis.get_instructions(current):
            name = instruction.argval
            match instruction.opname:
                case "STORE_GLOBAL":
                    names.bound.add(name)
                case "STORE_NAME" if current is code:
                    names.bound.add(name)
                case "LOAD_NAME" | "LOAD_GLOBAL" if current is not code:
                    names.function_reads.add(name)
                case "LOAD_NAME" | "LOAD_GLOBAL" if name not in names.bound:
                    names.inputs.add(name)
    names.inputs |= names.function_reads - names.bound
    names.is_dynamic = not names.inputs.isdisjoint(DYNAMIC_BUILTINS)
    return names


def _analyze_tree(tree: ast.Module, names: GlobalNames) -> None:
    """Add to `names` the definitions, imports, mutations and magics in `tree`."""
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) if name in names.bound:
                names.defined.add(name)
            case ast.alias(name="*"):
                names.is_dynamic = True
            case ast.alias(name=name, asname=alias):
                names.imported.add(alias or name.partition(".")[0])
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                names.mutated |= _find_base_names(node) & names.inputs
            case ast.Call(
                func=ast.Attribute(attr="run_line_magic"),
                args=[ast.Constant(str(magic)), ast.Constant(str(line))],
            ):
                names.is_dynamic |= magic in DYNAMIC_LINE_MAGICS
                _analyze_magic(magic, line, "", names)
            case ast.Call(
                func=ast.Attribute(attr="run_cell_magic"),
                args=[ast.Constant(str(magic)), ast.Constant(str(line)), ast.Constant(str(body))],
            ):
                names.is_dynamic |= magic not in PYTHON_MAGICS
                _analyze_magic(magic, line, body, names)
            case ast.Call(func=ast.Attribute() as method):
                names.receivers |= _find_base_names(method) & names.inputs


def _analyze_magic(magic: str, line: str, body: str, names: GlobalNames) -> None:
    if magic not in PYTHON_MAGICS:
        return
    argument = MAGIC_OPTIONS.sub("", line)
    if magic == "capture" and argument:
        argument = f"{argument} = None"  # the variable that receives the output
    inner = find_global_names(f"{argument}\n{body}")
    names.inputs |= inner.inputs
    names.function_reads |= inner.function_reads
    names.mutated |= inner.mutated
    names.receivers |= inner.receivers
    names.is_dynamic |= inner.is_dynamic
    if magic != "timeit":  # which runs its code in a function
        names.bound |= inner.bound
        names.defined |= inner.defined
        names.imported |= inner.imported


def _find_base_names(node: ast.expr) -> set[str]:
    """Return {"a"} for `a.b[0].c`, and the empty set if the chain does not start at a name."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
