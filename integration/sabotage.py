#!/usr/bin/env python3
"""Shows that the mutation run can fail: switches off one rule of reach at a time, in a copy of the sources.

Exits with 1 if a rule goes unnoticed. Needs the tools of `integration/install` on PATH.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parent.parent
SCRATCH = CHECKOUT / "target/sabotage"
COPY = SCRATCH / "sources"
REACH, PRUNING = "src/check/reach/mod.rs", "src/check/reach/pruning.rs"


class Rule(NamedTuple):
    name: str
    sample: str
    file: str
    code: str
    without: str
    # The kind of mutant to keep to, where few of any kind would show the loss.
    kind: str = ""


RULES = [
    Rule(
        "inferred-bodies",
        "monorepo",
        "src/syntax/visible.rs",
        "!function.has_error())?(self, function)",
        "!function.has_error())?(self, function).or(Some(Seal::PLAIN))",
    ),
    Rule("included-bodies", "modules", REACH, "seeing.iter().chain(&including)", "seeing.iter()", "a body"),
    Rule("viewers", "monorepo", REACH, "seeing.iter().chain(&including)", "including.iter()"),
    Rule("indirect-viewers", "monorepo", "src/check/graph.rs", "pending.push_back((from, distance + 1));", ""),
    Rule(
        "globals",
        "monorepo",
        REACH,
        "(link.way == Way::Ambient && link.target().is_some_and(is_unaffected))",
        "(link.way == Way::Ambient)",
    ),
    Rule("redirected-imports", "pyright", REACH, ".chain(&redirected)", ""),
    Rule("cycles", "go", REACH, ".chain(cycles)", "", "an import"),
    Rule(
        "deleted-files",
        "monorepo",
        "src/check/reach/deletions.rs",
        "if gone.is_empty() {",
        "if true {",
        "a file deleted",
    ),
    Rule(
        "importing-programs",
        "monorepo",
        "src/toolchains/script/graph.rs",
        "programs.checks_anew(program, owner)",
        "false",
    ),
    Rule("spelling", "go", REACH, ".chain(&spread.spelling)", ""),
    Rule("declarations", "monorepo", PRUNING, "self.affect(file, declaration, &[], &mut next);", ""),
    Rule("types", "monorepo", PRUNING, "Form::Type if !self.is_through_types", "Form::Type"),
    Rule("whole-modules", "monorepo", PRUNING, "|| declaration.bare.has_any(&news.namespaces)", ""),
    Rule("units", "headers", REACH, ".chain(narrowed.iter().flatten())", ""),
]


def sabotaged(rule: Rule) -> str:
    text = (CHECKOUT / rule.file).read_text()
    if text.count(rule.code) != 1:
        sys.exit(f"{rule.name}: {rule.file} must hold `{rule.code}` once; bring this table up to date")
    return text.replace(rule.code, rule.without)


def copy_sources() -> None:
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(
        CHECKOUT, COPY, ignore=shutil.ignore_patterns("target", ".tools", ".git"), copy_function=shutil.copy
    )
    (COPY / ".tools").symlink_to(CHECKOUT / ".tools")


def first_disagreement(rule: Rule, parts: int) -> str | None:
    test = ["cargo", "test", "--locked", "--test", "integration", "mutation", "--", "--nocapture"]
    variables = {**os.environ, "CARGO_TARGET_DIR": str(SCRATCH), "DRYFIT_SAMPLES": rule.sample, "DRYFIT_STOP": "1"}
    variables["DRYFIT_KIND"] = rule.kind
    for part in range(1, parts + 1):
        ran = subprocess.run(test, cwd=COPY, env=variables | {"DRYFIT_PART": str(part)}, capture_output=True, text=True)
        if found := re.search(r"^== ((?:BrokenAndWritten|SkippedABrokenFile).*)", ran.stdout, re.MULTILINE):
            return found[1]
        if "| All |" not in ran.stdout:
            sys.exit(f"{rule.name}: the run did not finish\n{ran.stdout[-2000:]}{ran.stderr[-2000:]}")
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", nargs="*", metavar="RULE", help=f"of: {', '.join(rule.name for rule in RULES)}")
    parser.add_argument("--parts", type=int, default=10, help="how many to try for each; 0 only checks the table")
    options = parser.parse_args()
    if unknown := set(options.rules) - {rule.name for rule in RULES}:
        parser.error(f"there is no rule {min(unknown)}")
    texts = {rule: sabotaged(rule) for rule in RULES if rule.name in options.rules or not options.rules}
    if options.parts == 0:
        return
    copy_sources()
    unnoticed = 0
    for rule, text in texts.items():
        original = (COPY / rule.file).read_text()
        (COPY / rule.file).write_text(text)
        caught = first_disagreement(rule, options.parts)
        (COPY / rule.file).write_text(original)
        print(f"{rule.name}: {caught or 'UNNOTICED'}", flush=True)
        unnoticed += caught is None
    sys.exit(unnoticed > 0)


if __name__ == "__main__":
    main()
