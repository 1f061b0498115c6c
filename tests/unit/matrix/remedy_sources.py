"""Finds, in the validator's sources, the causes whose remedies hold a command: text between backticks."""

import ast
import re
from pathlib import Path
from typing import get_args

from ansible_collections.daxready.pmem.plugins.module_utils.contracts.causes import Cause

ROOT = Path(__file__).parents[3]
SOURCES = [
    # setting_names.py words a part of the others' remedies, and has none of its own.
    *(path for path in ROOT.glob("validation/pmem_validate/**/*.py") if path.stem != "setting_names"),
    *(ROOT / f"plugins/module_utils/operations/acceptance/{name}.py" for name in ("snapshot", "results")),
    *ROOT.glob("plugins/module_utils/matching/*.py"),
    *ROOT.glob("plugins/module_utils/**/*health.py"),
]
CAUSES = {cause for group in get_args(Cause) for cause in get_args(group)} - {"error"}  # also a status
FUNCTIONS = (ast.FunctionDef, ast.Lambda)


class Sources:
    """Follows each piece of text through variables and functions, to the calls that give it a cause."""

    def __init__(self, texts):
        self._parent, self._file = {}, {}
        for name, text in texts.items():
            for node in ast.walk(ast.parse(text)):
                self._file[node] = name
                self._parent.update(dict.fromkeys(ast.iter_child_nodes(node), node))

    def commands(self):
        """Yields each text with a backtick, as FILE:LINE, with its causes."""
        for node, parent in self._parent.items():
            if isinstance(node, ast.Constant) and "`" in str(node.value) and not isinstance(parent, ast.Expr):
                yield f"{self._file[node]}:{node.lineno}", self._causes(node, set())
            elif isinstance(node, ast.Call) and self._reads(node.func, "acknowledging"):
                yield f"{self._file[node]}:{node.lineno}", self._causes_given_to(node)

    def _causes(self, node, seen):
        if node in seen:
            return set()
        seen.add(node)
        for outer in self._ancestors(node):
            if isinstance(outer, (ast.Call, ast.Tuple)) and (found := self._causes_given_to(outer)):
                return found
            if isinstance(outer, (ast.If, ast.IfExp)) and (found := self._cause_compared_in(outer.test)):
                return found
            if isinstance(outer, (ast.Assign, ast.AugAssign, ast.AnnAssign)):
                return {cause for use in self._uses_of_variable(outer) for cause in self._causes(use, seen)}
            if isinstance(outer, ast.FunctionDef):
                return {cause for use in self._uses(outer.name, outer) for cause in self._causes(use, seen)}
        return set()

    def _causes_given_to(self, call):
        found = set()
        for argument in call.args if isinstance(call, ast.Call) else call.elts:
            values = [argument]
            if isinstance(argument, ast.Name):
                values = [a.value for a in self._assignments(argument.id, self._scope(call)) if a.value]
            values = [part for v in values for part in ([v.body, v.orelse] if isinstance(v, ast.IfExp) else [v])]
            found |= {v.value for v in values if isinstance(v, ast.Constant) and v.value in CAUSES}
        return found

    @staticmethod
    def _cause_compared_in(test):
        """As in: if result.cause == "read-only", give it this remedy."""
        compared = re.fullmatch(r"\w+\.cause == '([a-z-]+)'", ast.unparse(test))
        return {compared[1]} if compared else set()

    def _uses_of_variable(self, assignment):
        scope = self._scope(assignment)
        for name in self._assigned_names(assignment):
            if isinstance(scope, ast.Module):
                yield from self._uses(name, assignment)
                continue
            uses = [n for n in ast.walk(scope) if self._reads(n, name) and n.lineno > assignment.end_lineno]
            first = min((use.lineno for use in uses), default=0)
            replaced = [a.lineno for a in self._assignments(name, scope) if isinstance(a, ast.Assign)]
            end = min((line for line in replaced if line > first), default=float("inf"))
            yield from (use for use in uses if use.lineno < end)

    def _uses(self, name, definition):
        file = self._file[definition]
        module = Path(file).stem
        imports = [node for node in self._file if isinstance(node, ast.ImportFrom)]
        importers = {self._file[i] for i in imports if str(i.module).endswith(module) and name in ast.unparse(i)}
        for node in (node for node in self._file if self._reads(node, name)):
            if self._file[node] in (file, *importers) or ast.unparse(node) == f"{module}.{name}":
                yield node

    def _assignments(self, name, scope):
        statements = (node for node in ast.walk(scope) if isinstance(node, (ast.Assign, ast.AnnAssign)))
        return [statement for statement in statements if name in self._assigned_names(statement)]

    def _scope(self, node):
        return next(outer for outer in self._ancestors(node) if isinstance(outer, (*FUNCTIONS, ast.Module)))

    def _ancestors(self, node):
        while node in self._parent:
            node = self._parent[node]
            yield node

    @staticmethod
    def _assigned_names(assignment):
        return {n.id for n in ast.walk(assignment) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}

    @staticmethod
    def _reads(node, name):
        spelt = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None
        return spelt == name and isinstance(node.ctx, ast.Load)


def in_python():
    return list(Sources({str(path.relative_to(ROOT)): path.read_text() for path in SOURCES}).commands())


def in_bats():
    text = (ROOT / "validation/bats/recipe.bats").read_text().replace("\\\n", "")
    remedy_has_command = re.search(r"remedy=.*`", text)
    findings = re.findall(r"^\s*finding \w+ ([a-z-]+) (.*)", text, re.MULTILINE)
    return {cause for cause, words in findings if "`" in words or ("$remedy" in words and remedy_has_command)}
