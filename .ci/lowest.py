"""Prints pip constraints that pin what users install to the lowest versions allowed."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for requirement in (*project["dependencies"], *project["optional-dependencies"]["pdf"]):
    bounded = re.match(r"([\w-]+)>=([0-9.]+)", requirement)
    if not bounded:
        raise SystemExit(f"{requirement} needs a lower bound in pyproject.toml.")
    print(f"{bounded[1]}=={bounded[2]}")
