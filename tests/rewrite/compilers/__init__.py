"""For each file of marked cases, a function that is given folders and yields what a compiler says against each."""

import os
import subprocess
import sys
from pathlib import Path

from tests.conftest import require

HERE = Path(__file__).parent
# With the user's own home, where the compilers keep their toolchains and caches.
ENVIRONMENT = os.environ | {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}


def _run(program, *arguments, cwd=None):
    command = [require(program), *arguments]
    return subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)


def _complaints(program, *arguments, cwd=None):
    done = _run(program, *arguments, cwd=cwd)
    return [f"{cwd or ''}: {done.stdout}{done.stderr}"] if done.returncode else []


def _by_script(*command):
    done = _run(*command)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def _files(folders, *patterns):
    return [path for folder in folders for pattern in patterns for path in sorted(folder.rglob(pattern))]


def c(folders):
    for folder in folders:
        includes = {f"-I{path}" for header in folder.rglob("*.h") for path in header.parents[:2]}
        if sources := _files([folder], "*.c", "*.cpp", "*.cc"):
            strictness = "-Werror=implicit-function-declaration" if sources[0].suffix == ".c" else "-std=c++20"
            yield from _complaints("gcc", "-fsyntax-only", strictness, *sorted(includes), *sources, cwd=folder)


def go(folders):
    """Listing the export data compiles every package, and links none."""
    for manifest in _files(folders, "go.mod"):
        yield from _complaints("go", "list", "-export", "-test", "./...", cwd=manifest.parent)


def java(folders):
    return _by_script("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", HERE / "CheckJava.java", *folders)


def typescript(folders):
    package = Path(require("tsc")).resolve().parents[1]
    return _by_script("node", HERE / "check_typescript.js", package, *folders)


def rust(folders):
    for folder in folders:
        if (folder / "Cargo.toml").exists():
            yield from _complaints("cargo", "check", "--quiet", "--offline", "--all-targets", cwd=folder)
            continue
        for root in _files([folder], "lib.rs", "main.rs"):
            options = "--edition=2021", "--crate-type=lib", "--emit=metadata", "--cap-lints=allow"
            yield from _complaints("rustc", *options, root, cwd=folder)


def python(folders):
    """Syntax, and the names that are not defined."""
    return _complaints(sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821,F822", *folders)


def ruby(folders):
    return _complaints(
        "ruby", "-e", "ARGV.each { RubyVM::InstructionSequence.compile_file(_1) }", *_files(folders, "*.rb")
    )


def _file_by_file(pattern, *command):
    return lambda folders: [said for path in _files(folders, pattern) for said in _complaints(*command, path)]


COMPILERS = {
    "c": c,
    "c_macros": c,
    "cpp": c,
    "go": go,
    "java": java,
    "javascript": typescript,
    "lua": _file_by_file("*.lua", "luac5.4", "-p"),
    "php": _file_by_file("*.php", "php", "-n", "-l"),
    "python": python,
    "ruby": ruby,
    "rust": rust,
    "shell": _file_by_file("*.sh", "bash", "-n"),
    "typescript": typescript,
}
