"""Coverage-guided fuzzing of the grammar and the marker. It needs `pip install atheris`.

python -m benchmarks.fuzz_grammar -max_total_time=300
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["backprop_tutor.notation", "backprop_tutor.marking"]):
    from tests.marking.any_text import TYPED_EXAMPLES, try_everywhere

LONGEST_SECONDS = 1


def try_one(data: bytes) -> None:
    start = time.process_time()
    try_everywhere(data.decode(errors="replace"))
    if (seconds := time.process_time() - start) > LONGEST_SECONDS:
        raise TimeoutError(f"it took {seconds:.1f} s")


def main() -> None:
    with TemporaryDirectory() as corpus:
        for at, text in enumerate(TYPED_EXAMPLES):
            Path(corpus, str(at)).write_bytes(text.encode())
        atheris.Setup([sys.argv[0], "-max_len=1100", "-timeout=20", *sys.argv[1:], corpus], try_one)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
