"""The commands by which a project is judged without dryfit, and what they object to."""

import os
import re
import subprocess
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ERROR = re.compile(r"\berror\b[ \w\[\]]*:|^\S+\.go:\d+:|undefined reference to|multiple definition of|^CMake Error")
# These count the errors, or repeat that there were some.
SUMMARY = re.compile(r"^error: could not compile|^\S+: error: (linker command failed|ld returned)")
POSITION = re.compile(r"(:\d+)+|\(\d+,\d+\)|\+0x\w+|\bline \d+")
PLACE = re.compile(r"[^:]+\.\w+\s*[:-] ")
COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")


@dataclass
class Run:
    passed: bool
    errors: Counter[str]
    printed: str
    seconds: float

    def names_a_place(self) -> bool:
        return any(PLACE.match(error) for error in self.errors)

    def news_since(self, earlier: "Run") -> list[str]:
        if self.passed:
            return []
        return list(self.errors - earlier.errors) or (self.printed.splitlines()[-3:] or ["it fails"]) * earlier.passed


def run(command: str, root: Path) -> Run:
    own = [root / folder for folder in (".venv/bin", "venv/bin", "node_modules/.bin")]
    variables = {**os.environ, "PATH": os.pathsep.join([*map(str, own), os.environ["PATH"]])}
    start, pipe = time.perf_counter(), subprocess.PIPE
    ran = subprocess.run(command, shell=True, cwd=root, env=variables, stdout=pipe, stderr=subprocess.STDOUT)
    seconds, printed = time.perf_counter() - start, COLOUR.sub("", ran.stdout.decode(errors="replace"))
    lines = (line.strip() for line in printed.splitlines() if ERROR.search(line) and not SUMMARY.search(line))
    return Run(ran.returncode == 0, Counter(POSITION.sub("", line) for line in lines), printed, seconds)


def usual_commands(root: Path) -> tuple[str | None, str | None]:
    """The one that configures such a project, and the one that judges it."""

    def says(name: str, words: str = "") -> bool:
        return (root / name).is_file() and words.encode() in (root / name).read_bytes()

    if says("go.mod"):
        return None, "go test -vet=off -exec=true -gcflags=-e ./..."
    if says("Cargo.toml"):
        return None, "cargo check --keep-going --workspace --all-targets --message-format=short"
    if says("CMakeLists.txt"):
        return "cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "ninja -C build -k 0"
    if says("tsconfig.json"):
        return None, "tsc -b" if says("tsconfig.json", '"references"') else "tsc --noEmit"
    if says("pyproject.toml", "[tool.mypy]") or says("mypy.ini"):
        return None, "mypy" if says("pyproject.toml", "\nfiles =") or says("mypy.ini", "\nfiles =") else "mypy ."
    return None, "pyright" if any(map(says, ["pyproject.toml", "setup.py", "pyrightconfig.json"])) else None
