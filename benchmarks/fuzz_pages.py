"""Coverage-guided fuzzing of the page reader. It needs `pip install atheris`.

python -m benchmarks.fuzz_pages -max_total_time=300
"""

import atheris

with atheris.instrument_imports(include=["backprop_tutor.pages", "backprop_tutor.notation"]):
    from tests.pages.any_page import try_page
    from tests.pages.test_habits import RIGHT, UNCHECKED

from benchmarks.fuzzing import fuzz

if __name__ == "__main__":
    fuzz(try_page, [*RIGHT.values(), *UNCHECKED.values()], longest_seconds=10)
