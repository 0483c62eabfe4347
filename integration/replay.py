#!/usr/bin/env python3
"""Sends the history of a git checkout through dryfit, and holds each verdict against the project's toolchain.

Each commit goes to one warm dryfit: with a hunk left out, if it has several, and then whole. The toolchain judges a
second copy. The checkout is not changed, but its build runs, so replay only what you would build.

Exits with 1 if the two disagree on any edit.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import history
import toolchain
from history import Commit, Texts
from session import Session, serve

# A first check may have to build the project, which takes several calls.
MOST_CALLS = 40
LINES_SHOWN = 5


@dataclass
class Trial:
    is_whole: bool
    objections: list[str]
    toolchain_seconds: float
    reply: dict[str, Any]
    seconds: float

    def outcome(self) -> str:
        answer = self.reply["verdict"] if self.reply["status"] == "applied" else self.reply["status"]
        return f"{'whole' if self.is_whole else 'less a hunk'}, {'broken' if self.objections else 'good'}, {answer}"

    def disagrees(self) -> bool:
        return self.reply["status"] != ("rejected" if self.objections else "applied")

    def explanation(self) -> list[str]:
        errors = [error["text"] for error in self.reply["introduced"]]
        if self.disagrees():
            theirs = [f"toolchain: {line}" for line in self.objections[:LINES_SHOWN]]
            return theirs + [f"dryfit: {line}" for line in errors[:LINES_SHOWN] + self.reply["gaps"]]
        return [] if errors else [f"to mend: {it['text']}" for it in self.reply["excused"]] + self.reply["gaps"]


@dataclass
class Replay:
    options: argparse.Namespace
    dryfit: Session
    edited: Path
    judged: Path
    told: set[str] = field(default_factory=set[str])
    runs: dict[str, toolchain.Run] = field(default_factory=dict[str, toolchain.Run])

    def trials(self, commit: Commit) -> list[Trial]:
        for root in (self.edited, self.judged):
            history.git(root, "checkout", "--quiet", "--force", commit.parent)
            if self.options.configure and not (ran := toolchain.run(self.options.configure, root)).passed:
                give_up(f"`{self.options.configure}` fails at {commit.parent:.8}:\n{ran.printed}")
        before = self.runs.get(commit.parent) or toolchain.run(self.options.judge, self.judged)
        if not before.passed and not before.names_a_place():
            give_up(
                f"`{self.options.judge}` fails at {commit.parent:.8}, and names no place in the code:\n{before.printed}"
            )
        if not before.passed and min(before.errors) not in self.told:
            self.told.add(min(before.errors))
            print(f"{commit.parent:.8} has errors, which may hide others from the toolchain: {min(before.errors):.200}")
        versions = [commit.less_a_hunk(self.options.seed), commit.after]
        trials = [self.trial(commit, texts, before) for texts in versions if texts]
        for root in (self.edited, self.judged):
            history.write(root, commit.after)
            history.git(root, "reset", "--quiet", commit.name)
        return trials

    def trial(self, commit: Commit, texts: Texts, before: toolchain.Run) -> Trial:
        history.write(self.judged, texts)
        after = toolchain.run(self.options.judge, self.judged)
        if texts is commit.after:
            self.runs[commit.name] = after
        history.write(self.edited, commit.before)
        start = time.perf_counter()
        reply = self.edit([step(path, text) for path, text in texts.items() if text != commit.before[path]])
        trial = Trial(
            texts is commit.after, after.news_since(before), after.seconds, reply, time.perf_counter() - start
        )
        mark = "  DISAGREEMENT" * trial.disagrees()
        print(f"{commit.name:.8} {trial.outcome()}: {trial.seconds:.1f} s, toolchain {after.seconds:.1f} s{mark}")
        print("".join(f"    {line:.400}\n" for line in trial.explanation()), end="", flush=True)
        return trial

    def edit(self, steps: list[dict[str, Any]]) -> dict[str, Any]:
        text = self.dryfit.call("edit", edits=steps, output="json")
        for _ in range(MOST_CALLS):
            if not text.startswith("{") or (reply := json.loads(text))["status"] != "unverified":
                break
            text = self.dryfit.call("edit", draft=reply["draft"], output="json")
        return json.loads(text) if text.startswith("{") else {"status": "failed", "introduced": [], "gaps": [text]}


def step(path: str, text: str | None) -> dict[str, Any]:
    if text is None:
        return {"op": "delete_file", "file": path}
    return {"op": "create_file", "file": path, "content": text, "overwrite": True}


def summarise(trials: list[Trial]) -> None:
    print()
    for outcome, count in sorted(Counter(trial.outcome() for trial in trials).items()):
        print(f"{count:5}  {outcome}")
    print(f"{sum(trial.disagrees() for trial in trials):5}  disagreements")
    seconds = statistics.median(trial.seconds for trial in trials)
    ratio = statistics.median(trial.toolchain_seconds / trial.seconds for trial in trials)
    print(f"Medians: dryfit takes {seconds:.1f} s, and the toolchain {ratio:.1f} times as long.")


def give_up(reason: str) -> NoReturn:
    print(f"replay: {reason}", file=sys.stderr)
    sys.exit(2)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path, help="the root of a git checkout, with its dependencies installed")
    parser.add_argument("--commits", type=int, default=25, metavar="COUNT", help="how many (default: %(default)s)")
    parser.add_argument("--until", default="HEAD", metavar="REVISION", help="the last one (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="picks the hunks to leave out")
    parser.add_argument("--trust", action="store_true", help="as after `dryfit trust`")
    parser.add_argument("--judge", metavar="COMMAND", help="the toolchain, for a shell (default: by the build file)")
    parser.add_argument("--configure", metavar="COMMAND", help="runs in both copies before each commit")
    parser.add_argument("--dryfit", default="dryfit", metavar="PROGRAM", help="(default: the one on PATH)")
    options = parser.parse_args()
    options.checkout = options.checkout.resolve()
    configure, judge = toolchain.usual_commands(options.checkout)
    options.configure, options.judge = options.configure or configure, options.judge or judge
    if not options.judge:
        parser.error(f"{options.checkout} has no build file that is known here; name its toolchain with --judge")
    if options.commits < 1:
        parser.error("--commits must be 1 or more")
    if not shutil.which(options.dryfit):
        parser.error(f"there is no program {options.dryfit}; install dryfit, or name it with --dryfit")
    return options


def main() -> None:
    options = read_options()
    commits = history.commits(options.checkout, options.until, options.commits)
    if not commits:
        give_up(f"no commit after the first touches a source, up to {options.until}")
    print(f"{options.checkout.name}, {len(commits)} commits up to {commits[-1].name:.8}, by `{options.judge}`")
    with tempfile.TemporaryDirectory(prefix="dryfit-replay") as scratch:
        edited, judged = Path(scratch, "edited").resolve(), Path(scratch, "judged").resolve()
        for root in (edited, judged):
            history.clone(options.checkout, root)
            history.git(root, "checkout", "--quiet", "--force", commits[0].parent)
        command = [options.dryfit, *["--trust"] * options.trust]
        with serve(command, edited, {"DRYFIT_HOME": f"{scratch}/home", "DRYFIT_ALONE": "1"}) as dryfit:
            replay = Replay(options, dryfit, edited, judged)
            trials = [trial for commit in commits for trial in replay.trials(commit)]
    summarise(trials)
    sys.exit(any(trial.disagrees() for trial in trials))


if __name__ == "__main__":
    try:
        main()
    except (history.GitError, ConnectionError) as error:
        give_up(str(error))
