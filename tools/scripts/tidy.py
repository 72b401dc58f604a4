"""Runs clang-tidy on files in parallel, with the flags that the build gives them.

Unlike run-clang-tidy it copes with GCC's precompiled headers, and fails for a source file that no
target builds instead of passing over it. Files that are compiled as one unit are checked as one.
"""

import argparse
import functools
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HEADER_SUFFIXES = {".h", ".hpp"}


@functools.cache
def library_flags(compiler: str) -> list[str]:
    """Points clang at the compiler's own standard library, wherever that is installed."""

    def ask(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [compiler, *arguments], input="", capture_output=True, text=True, check=True
        )

    intrinsics = Path(ask("-print-file-name=include").stdout.strip()).resolve()
    listing = ask("-E", "-v", "-x", "c++", "-").stderr
    flags = ["-nostdlibinc"]
    if "mingw" in Path(compiler).name:
        flags.append("--target=" + ask("-dumpmachine").stdout.strip())
    for folder in re.findall(r"^ (/\S*include.*)$", listing, re.MULTILINE):
        if Path(folder).is_dir() and Path(folder).resolve() != intrinsics:
            flags += ["-isystem" if "/c++/" in folder else "-idirafter", folder]
    return flags


def clang_flags(command: str) -> list[str]:
    """What in a compiler's command line decides the meaning of the code."""
    compiler, *arguments = shlex.split(command)
    flags = []
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=True):
        if argument == "-isystem":
            flags += [argument, following]
        elif argument.startswith(("-D", "-U", "-I", "-std=", "-fno-rtti")):
            flags.append(argument)
    return flags + library_flags(compiler)


def members_of(unit: Path) -> list[Path]:
    is_unity = unit.parent.name == "Unity"
    return [Path(name).resolve() for name in included_names(unit)] if is_unity else []


def read_commands(builds: list[Path]) -> dict[Path, str]:
    commands: dict[Path, str] = {}
    for build in builds:
        for entry in json.loads((build / "compile_commands.json").read_text()):
            unit = Path(entry["file"]).resolve()
            for file in [unit, *members_of(unit)]:
                commands.setdefault(file, entry["command"])
    return commands


def included_names(file: Path) -> list[str]:
    return re.findall(r'^#include "(.+)"', file.read_text(errors="replace"), re.MULTILINE)


def translation_units(files: list[Path], commands: dict[Path, str]) -> list[Path]:
    """The files, less those that are checked anyway because another includes them."""
    names = tuple({"/" + name for file in files for name in included_names(file)})
    left = {file for file in files if not file.as_posix().endswith(names)}
    units = []
    for unit in commands:
        members = set(members_of(unit))
        if members and members <= left:
            units.append(unit)
            left -= members
    return units + sorted(left)


def command_for(file: Path, commands: dict[Path, str]) -> str | None:
    """A header borrows the command of a source that includes it, or else of the nearest one."""
    if file.suffix not in HEADER_SUFFIXES:
        return commands.get(file)

    def kinship(source: Path) -> tuple[bool, int]:
        names = included_names(source) if source.exists() else []
        includes = any(file.as_posix().endswith("/" + name) for name in names)
        return includes, len(os.path.commonpath([file, source]))

    return commands[max(commands, key=kinship)]


def findings(clang_tidy: str, commands: dict[Path, str], file: Path) -> str:
    command = command_for(file, commands)
    if command is None:
        return f"{file}: error: no target builds this file, so clang-tidy cannot check it\n"
    language = ["-x", "c++-header"] if file.suffix in HEADER_SUFFIXES else []
    run = subprocess.run(
        [
            clang_tidy,
            "--quiet",
            "--config-file=.clang-tidy",
            str(file),
            "--",
            *language,
            *clang_flags(command),
        ],
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if run.returncode == 0:
        return ""
    return run.stdout or f"{run.stderr}{file}: error: clang-tidy exited with {run.returncode}\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", required=True)
    parser.add_argument("--build", type=Path, action="append", required=True)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    commands = read_commands(arguments.build)
    units = translation_units([file.resolve() for file in arguments.files], commands)
    check = functools.partial(findings, arguments.clang_tidy, commands)
    failed = False
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for text in pool.map(check, units):
            print(text, end="", flush=True)
            failed |= bool(text)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
