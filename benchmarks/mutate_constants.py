"""Changes each constant behind a grade, in a copy of the project, and sees that a test fails.

python -m benchmarks.mutate_constants [NAME ...]
"""

import ast
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from shutil import copytree, ignore_patterns
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent
MODULES = (
    *("marking/keys.py", "marking/numbers.py", "marking/policy.py", "marking/reach.py"),
    *("marking/verdicts.py", "notation/precision.py", "solver/rounding.py"),
)
TESTS = ("tests/marking/test_policy.py", "tests/marking/test_typed_answers.py")


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """Yields each constant's name, and the source with that number made larger or smaller."""
    tree = ast.parse(source)
    for statement in tree.body:
        if not isinstance(statement, ast.Assign):
            continue
        for node in ast.walk(statement.value):
            if isinstance(node, ast.Constant) and (others := _other_values(node.value)):
                original = node.value
                for node.value in others:
                    name = ast.unparse(statement.targets[0])
                    yield f"{name}: {original!r} as {node.value!r}", ast.unparse(tree)
                node.value = original


def _other_values(value: object) -> list[int | float | str]:
    if isinstance(value, str) and value.replace(".", "").isdigit():
        return [str(other) for other in _other_values(float(value))]
    if isinstance(value, float):
        return [value * 1.5, value / 1.5]
    return [round(value * 1.5 + 0.1), int(value / 1.5)] if type(value) is int else []


def main() -> None:
    survivors = 0
    with TemporaryDirectory() as folder:
        copy = copytree(ROOT, Path(folder, "copy"), ignore=ignore_patterns(".*", "__pycache__"))
        for module in MODULES:
            path = copy / "backprop_tutor" / module
            source = path.read_text(encoding="utf-8")
            for change, mutant in mutants(source):
                if sys.argv[1:] and not any(name in change for name in sys.argv[1:]):
                    continue
                path.write_text(mutant, encoding="utf-8")
                command = [sys.executable, "-B", "-m", "pytest", "-qx", *TESTS]
                has_survived = not subprocess.run(command, cwd=copy, capture_output=True).returncode
                survivors += has_survived
                print(
                    f"{'UNNOTICED' if has_survived else 'caught':10}{module} {change}", flush=True
                )
            path.write_text(source, encoding="utf-8")
    sys.exit(bool(survivors))


if __name__ == "__main__":
    main()
