from pathlib import Path

import yaml

FOLDERS = sorted((Path(__file__).parents[1] / "cases" / "pages").iterdir())
CASES = {
    f"{folder.name}/{case['file']}": case | {"path": folder / case["file"]}
    for folder in FOLDERS
    for case in yaml.safe_load((folder / "expected.yaml").read_text(encoding="utf-8"))
}
PAGES = {name: case["path"].read_text(encoding="utf-8") for name, case in CASES.items()}
