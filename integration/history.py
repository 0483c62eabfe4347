"""Copies of a git checkout, and its commits as texts."""

import difflib
import itertools
import random
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

SOURCES = tuple(".py .pyi .go .rs .ts .tsx .mts .cts .js .jsx .c .h .cc .cpp .cxx .hh .hpp .cppm .ixx".split())
INSTALLED = ("node_modules", ".venv", "venv")
# Git's modes for no file, a file and a program. Links and submodules are no edits.
FILE_MODES = {"000000", "100644", "100755"}

# None for a file that is not there.
Texts = dict[str, str | None]


class GitError(Exception):
    pass


def git(root: Path, *words: str | Path) -> bytes:
    ran = subprocess.run(["git", "-C", root, *words], capture_output=True)
    if ran.returncode:
        raise GitError(ran.stderr.decode(errors="replace").strip())
    return ran.stdout


@dataclass
class Commit:
    name: str
    parent: str
    before: Texts
    after: Texts

    def less_a_hunk(self, seed: int) -> Texts | None:
        """As an agent would send it that forgot one place. None if it has no other."""
        forgetful: list[Texts] = []
        for path, new in self.after.items():
            if path.endswith(SOURCES) and new and (old := self.before[path]):
                forgetful += ({**self.after, path: text} for text in each_hunk_undone(old, new))
        return random.Random(f"{seed} {self.name}").choice(forgetful) if len(forgetful) > 1 else None


def each_hunk_undone(old: str, new: str) -> list[str]:
    was, now = old.splitlines(keepends=True), new.splitlines(keepends=True)
    texts: list[str] = []
    for hunk in difflib.SequenceMatcher(a=was, b=now).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        lines = now.copy()
        lines[new_start:new_end] = was[old_start:old_end]
        texts.append("".join(lines))
    return texts


def commits(checkout: Path, until: str, count: int) -> list[Commit]:
    """The last ones of the main line that touch a source, oldest first."""
    options = ["--first-parent", "--min-parents=1", "--reverse", f"--max-count={count}"]
    names = git(checkout, "rev-list", *options, "--end-of-options", until, "--", *(f"*{end}" for end in SOURCES))
    return [read_commit(checkout, name) for name in names.decode().split()]


def read_commit(checkout: Path, name: str) -> Commit:
    commit = Commit(name, git(checkout, "rev-parse", f"{name}^").decode().strip(), {}, {})
    fields = git(checkout, "diff-tree", "-r", "-z", commit.parent, name).decode().split("\0")
    for change, path in zip(fields[::2], fields[1::2], strict=False):
        *modes, old, new, _ = change.removeprefix(":").split()
        if not FILE_MODES.issuperset(modes) or old == new:
            continue
        try:
            texts = [git(checkout, "cat-file", "blob", it).decode() if int(it, 16) else None for it in (old, new)]
        except UnicodeDecodeError:
            continue
        if not any("\0" in text for text in texts if text):
            commit.before[path], commit.after[path] = texts
    return commit


def clone(checkout: Path, root: Path) -> None:
    """With copies of its installed packages, so that no tool writes to the user's."""
    git(checkout, "clone", "--quiet", "--shared", "--no-checkout", "--config", "core.autocrlf=false", ".", root)
    for name in git(checkout, "ls-files", "-z", "--others", "--directory").decode().split("\0"):
        if Path(name).name in INSTALLED:
            installed = shutil.copytree(checkout / name, root / name, symlinks=True)
            redirect(installed, checkout, root)


def redirect(installed: Path, checkout: Path, root: Path) -> None:
    """A Python environment's scripts and editable installs name their checkout by its full path."""
    patterns = ["bin/*", "[Ll]ib/**/site-packages/*.pth", "[Ll]ib/**/site-packages/__editable__*.py"]
    for path in itertools.chain.from_iterable(map(installed.glob, patterns)):
        if path.is_file() and not path.is_symlink() and b"\0" not in (content := path.read_bytes()):
            path.write_bytes(content.replace(bytes(checkout), bytes(root)))


def read(root: Path, paths: Texts) -> Texts:
    return {path: (root / path).read_bytes().decode() if (root / path).is_file() else None for path in paths}


def write(root: Path, texts: Texts) -> None:
    """Leaves alone what is already so, or a build would do it again."""
    for (path, text), found in zip(texts.items(), read(root, texts).values(), strict=True):
        if text is None:
            (root / path).unlink(missing_ok=True)
        elif text != found:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(text.encode())
