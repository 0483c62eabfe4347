"""The sessions that `integration/demo` shows. Exits with an error if a reply is not the expected one.

usage: demo.py DRYFIT
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from session import Session, serve

DRYFIT = Path(sys.argv[1]).resolve()
SAMPLES = Path(__file__).parent / "samples"


@dataclass
class Stage:
    """A copy of a sample, with a running dryfit."""

    session: Session
    root: Path
    variables: dict[str, str]

    def show(self, story: str, expected: str, tool: str, **arguments: Any) -> str:
        """Makes a call, prints it with its reply, and gives the draft that the reply names."""
        reply = self.session.call(tool, **arguments)
        tell(story, f"{tool} {json.dumps(arguments)}", reply, expected)
        return "".join(re.findall(r"; draft (\w+)", reply))

    def hook(self, name: str, **more: Any) -> str:
        """Sends an event as Claude Code would, and gives what the agent is told."""
        event = json.dumps({"session_id": "demo", "cwd": str(self.root), "hook_event_name": name, **more})
        command, variables = [DRYFIT, "check", "--hook"], {**os.environ, **self.variables}
        ran = subprocess.run(command, cwd=self.root, env=variables, input=event, capture_output=True, encoding="utf-8")
        return f"exit {ran.returncode}\n{ran.stderr}".strip()


def tell(story: str, call: str, reply: str, expected: str) -> None:
    print(f"\n# {story}\n> {call}\n{textwrap.indent(reply, '  ')}", flush=True)
    if not re.match(expected, reply, re.DOTALL):
        sys.exit(f"The reply should have matched {expected!r}.")


@contextmanager
def session(sample: str, title: str, search_path: str = os.environ["PATH"]) -> Generator[Stage]:
    print(f"\n== {title} ==")
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(SAMPLES / sample, Path(scratch, sample))
        if (root / "CMakeLists.txt").exists():
            configure = ["cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_CXX_COMPILER=clang++-22"]
            subprocess.run(configure, cwd=root, check=True, stdout=subprocess.DEVNULL)
        variables = {"DRYFIT_HOME": f"{scratch}/home", "PATH": search_path}
        try:
            with serve([DRYFIT], root, variables) as dryfit:
                yield Stage(dryfit, root, variables)
        finally:
            subprocess.run([DRYFIT, "stop"], cwd=root, env={**os.environ, **variables}, stdout=subprocess.DEVNULL)


def step(op: str, file: str, target: str, content: str, **more: str) -> list[dict[str, str]]:
    return [{"op": op, "file": file, "target": target, **more, "content": content}]


def gross_body(content: str) -> list[dict[str, str]]:
    return step("replace_function_body", "shop/price.py", "gross", content)


def python() -> None:
    with session("shop", "Python, judged by pyright") as dryfit:
        dryfit.show("A type error never reaches the disk.", "rejected", "edit", edits=gross_body("return str(net)"))
        dryfit.show("The corrected edit does.", "applied: clean", "edit", edits=gross_body("return net * 3"))
        widen = step("add_parameter", "shop/price.py", "gross", "tax: int")
        draft = dryfit.show("This one breaks only a caller in another file.", "rejected", "edit", edits=widen)
        repair = step("replace_in_body", "app.py", "main", "gross(3, 1)", match="gross(3)")
        dryfit.show(
            "The draft takes the repair; both are written.", "applied: clean", "edit", draft=draft, edits=repair
        )
        dryfit.show("And both are taken back.", "applied: clean", "undo")
        whole = [{**step("change_signature", "shop/price.py", "gross", "tax: int, net: int")[0], "arguments": ["1"]}]
        dryfit.show("One step changes a signature with its callers.", "applied: clean.*app.py", "edit", edits=whole)


def guard() -> None:
    with session("shop", "An agent's own edit, caught by the hook") as dryfit:
        dryfit.hook("SessionStart")
        file = dryfit.root / "shop/price.py"
        file.write_text(file.read_text().replace("net: int", "net: int, tax: int"))
        edit = {"tool_name": "Edit", "tool_input": {"file_path": str(file)}}
        told = dryfit.hook("PostToolUse", **edit)
        tell("The agent's own tool has added a parameter.", "hook PostToolUse", told, "exit 2.*app.py:5")
        tell("It may not stop like that.", "hook Stop", dryfit.hook("Stop"), "exit 2.*app.py:5")
        file.write_text(file.read_text().replace("tax: int", "tax: int = 0"))
        tell("With a default, all is well.", "hook PostToolUse", dryfit.hook("PostToolUse", **edit), "exit 0")


def modules() -> None:
    with session("geo", "C++20 modules, judged by clang; configured but never built") as dryfit:
        field = step("replace_symbol", "src/units.cppm", "Metres::value", "int count;")
        dryfit.show("The broken importer lies two modules away.", "rejected", "edit", edits=field)
        rename = {"file": "src/units.cppm", "target": "Metres::value", "new_name": "count"}
        dryfit.show("A rename reaches it.", "applied: clean", "rename", **rename)


def link() -> None:
    with session("ledger", "The link, checked without a build") as dryfit:
        deletion = [{"op": "delete_symbol", "file": "src/journal.cpp", "target": "Journal::post"}]
        dryfit.show("Every unit would still compile.", "rejected.*post", "edit", edits=deletion)


def no_server() -> None:
    with session("shop", "Without any language server", search_path="") as dryfit:
        dryfit.show("The syntax gate still stands.", "rejected", "edit", edits=gross_body("return (net *"))
        dryfit.show("The reply says what is missing.", "applied: syntax only", "edit", edits=gross_body("return net"))


PYTHON, CPP = ["pyright-langserver"], ["clangd-22", "cmake", "ninja"]
for part, programs in [(python, PYTHON), (guard, PYTHON), (modules, CPP), (link, CPP), (no_server, [])]:
    if missing := [program for program in programs if not shutil.which(program)]:
        print(f"\n== Left out: the {part.__name__} session needs {', '.join(missing)} ==")
    else:
        part()
