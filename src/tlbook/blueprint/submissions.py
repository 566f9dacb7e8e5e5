"""Finds the scripts in a class's folder or zip file, and says what it leaves out."""

import ast
import contextlib
import re
import tempfile
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from tlbook.book import source
from tlbook.messages import TlbookError, text

SCRIPTS = (".py", ".ipynb")
MOST_BYTES, MOST_FILES, MOST_NESTED = 1_000_000_000, 20_000, 3  # of one zip file
UTF8_FLAG = 0x800


class Submissions:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.scripts: dict[str, Path] = {}  # by the name that the teacher sees
        self.left_out: dict[str, str] = {}  # with the reason

    def add(self, path: Path, name: PurePosixPath, depth: int = 0) -> None:
        if path.is_dir():
            self.add_folder(path, name, depth)
        elif path.suffix.lower() == ".zip":
            self.add_zip(path, name, depth)
        elif path.suffix.lower() in SCRIPTS and path.is_file():
            self.scripts[str(name)] = path
        else:
            self.left_out[str(name)] = text("diff.not_python")

    def add_folder(self, folder: Path, name: PurePosixPath, depth: int) -> None:
        users = modules_in(folder)
        for path in sorted(folder.iterdir()):
            is_link = path.is_dir() and path.is_symlink()
            if path.name.startswith((".", "__MACOSX")) or is_link or (path / "pyvenv.cfg").exists():
                self.left_out[str(name / path.name)] = text("diff.hidden")
            elif path.name in users:
                self.left_out[str(name / path.name)] = text("diff.imported", script=users[path.name])
            elif path.is_dir() and not any(one.suffix.lower() in (*SCRIPTS, ".zip") for one in path.rglob("*")):
                self.left_out[str(name / path.name)] = text("diff.no_scripts")
            else:
                self.add(path, name / path.name, depth)

    def add_zip(self, path: Path, name: PurePosixPath, depth: int) -> None:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
                if (
                    depth == MOST_NESTED
                    or len(members) > MOST_FILES
                    or sum(one.file_size for one in members) > MOST_BYTES
                ):
                    raise TlbookError("diff.large_zip", size=MOST_BYTES, count=MOST_FILES, depth=MOST_NESTED)
                for member in members:
                    member.filename = name_in_zip(member)
                    archive.extract(member, folder)
        except TlbookError as error:
            self.left_out[str(name)] = str(error)
        except Exception as error:  # each of zipfile's codecs has errors of its own
            self.left_out[str(name)] = text("diff.bad_zip", cause=error)
        else:
            self.add_folder(folder, name, depth + 1)

    def identical(self) -> dict[str, list[str]]:
        """For each script, the others whose code is the same but for comments and layout."""
        by_code = defaultdict(list)
        for name, path in self.scripts.items():
            by_code[normal_form(path) or object()].append(name)
        return {name: [other for other in group if other != name] for group in by_code.values() for name in group}


def name_in_zip(member: zipfile.ZipInfo) -> str:
    """A zip file need not say how its names are encoded. macOS writes UTF-8, and Chinese Windows GBK."""
    for encoding in () if member.flag_bits & UTF8_FLAG else ("utf-8", "gbk"):
        with contextlib.suppress(UnicodeError):
            return member.orig_filename.encode("cp437").decode(encoding)
    return member.filename


def normal_form(path: Path) -> str:
    code = source.code_of(path)
    with contextlib.suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        return ast.unparse(ast.parse(code))
    return code


def modules_in(folder: Path) -> dict[str, str]:
    """The names that a script of this folder imports, each with that script."""
    users = {}
    for path in sorted(one for one in folder.iterdir() if one.suffix.lower() in SCRIPTS and one.is_file()):
        for name in set(re.findall(r"(?m)^\s*(?:import|from) +(\w+)", source.code_of(path))) - {path.stem}:
            users[name] = users[f"{name}.py"] = path.name
    return users


@contextlib.contextmanager
def found_in(path: Path) -> Iterator[Submissions]:
    """What was unpacked lasts as long as the block."""
    with tempfile.TemporaryDirectory(prefix="tlbook-", ignore_cleanup_errors=True) as scratch:
        submissions = Submissions(Path(scratch))
        submissions.add(path.absolute(), PurePosixPath("" if path.is_dir() else path.name))
        yield submissions
