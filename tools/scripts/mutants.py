"""Disables each condition of tests/mutants/conditions.txt in turn, and looks for a failing test.

All mutants are compiled into one copy of the sources, and the environment chooses among them.
"""

import argparse
import os
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COPIED = (
    "CMakeLists.txt",
    "bench/pressure",
    "cmake",
    "docs",
    "include",
    "passes",
    "src",
    "tests",
    "tools",
)
PROGRAMS = ("analysis_test", "passes_test")
SECONDS_PER_RUN = 300


@dataclass(frozen=True)
class Mutant:
    number: int
    file: str
    kind: str
    start: int
    end: int
    place: str


def pattern_for(code: str) -> str:
    return r"\s*".join(map(re.escape, re.findall(r"\w+|\S", code)))


def read_mutants() -> list[Mutant]:
    mutants: list[Mutant] = []
    file = source = ""
    for line in (ROOT / "tests/mutants/conditions.txt").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        if not line.startswith(" "):
            file, source = line, (ROOT / line).read_text()
            continue
        parts = re.fullmatch(r"\s+(never|always)\s+(.*?)\[\[(.*)\]\](.*)", line)
        if parts is None:
            sys.exit(f"error: this is no condition: {line}")
        before, code, after = map(pattern_for, parts.groups()[1:])
        found = list(re.finditer(rf"{before}\s*({code})\s*{after}", source))
        if len(found) != 1:
            sys.exit(f"error: {file} has {len(found)} places for this condition:\n{line}")
        start, end = found[0].span(1)
        place = f"{file}:{source.count(chr(10), 0, start) + 1}: {parts[1]} {parts[3]}"
        mutants.append(Mutant(len(mutants), file, parts[1], start, end, place))
    return mutants


def mutate(source: str, mutants: list[Mutant]) -> str:
    for each in sorted(mutants, key=lambda mutant: -mutant.start):
        call = f"mutant::{each.kind.title()}({each.number}, {source[each.start : each.end]})"
        source = source[: each.start] + call + source[each.end :]
    return '#include "tests/mutants/mutant.hpp"\n' + source


def copy_sources(mutants: list[Mutant], folder: Path) -> None:
    """Leaves files that are up to date alone, so that a second build is quick."""
    wanted = set()
    for top in COPIED:
        for path in filter(Path.is_file, [ROOT / top, *(ROOT / top).rglob("*")]):
            name = path.relative_to(ROOT).as_posix()
            own = [mutant for mutant in mutants if mutant.file == name]
            data = mutate(path.read_text(), own).encode() if own else path.read_bytes()
            copy = folder / name
            wanted.add(copy)
            if not copy.exists() or copy.read_bytes() != data:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(data)
    for stale in set(filter(Path.is_file, folder.rglob("*"))) - wanted:
        stale.unlink()


def run(program: Path, tests: list[str], mutant: Mutant | None) -> tuple[bool, str]:
    """Whether the tests pass, and what they print. Nothing is executed, which would be slow."""
    environment = dict(os.environ, VK_LOADER_DRIVERS_DISABLE="*")
    if mutant is not None:
        environment["COOPT_MUTANT"] = str(mutant.number)
    command = [str(program), "--gtest_throw_on_failure", "--gtest_filter=" + ":".join(tests)]
    try:
        done = subprocess.run(
            command, env=environment, capture_output=True, timeout=SECONDS_PER_RUN, check=False
        )
    except subprocess.TimeoutExpired as error:
        return False, (error.stdout or b"").decode(errors="replace")
    return done.returncode == 0, done.stdout.decode(errors="replace")


def tests_by_mutant(program: Path) -> dict[int, list[str]]:
    """The tests in which each mutant would make a difference."""
    passed, output = run(program, ["*"], None)
    if not passed:
        sys.exit(f"error: {program} fails with no condition disabled")
    tests = defaultdict(list)
    for name, text in re.findall(r"\[ RUN +\] (\S+)(.*?)(?=\[ RUN |\Z)", output, re.DOTALL):
        for number in set(re.findall(r"^mutant (\d+)$", text, re.MULTILINE)):
            tests[int(number)].append(name)
    return tests


def test_mutants(mutants: list[Mutant], folder: Path) -> int:
    programs = [folder / name for name in PROGRAMS]

    def catcher(mutant: Mutant) -> str | None:
        for program, tests in zip(programs, reach, strict=True):
            if tests[mutant.number]:
                passed, output = run(program, tests[mutant.number], mutant)
                if not passed:
                    return str(re.findall(r"\[ RUN +\] (\S+)", output)[-1])
        return None

    caught = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        reach = list(pool.map(tests_by_mutant, programs))
        for mutant, test in zip(mutants, pool.map(catcher, mutants), strict=True):
            print(f"{mutant.place}\n  {'caught by ' + test if test else 'SURVIVED'}", flush=True)
            caught += test is not None
    print(f"{caught} of {len(mutants)} disabled conditions were caught")
    return int(caught != len(mutants))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copy-to", type=Path)
    parser.add_argument("--programs", type=Path, help="the folder with the copy's test programs")
    parser.add_argument("--only", default="", help="a pattern for the file or the condition")
    arguments = parser.parse_args()

    mutants = read_mutants()
    if arguments.copy_to:
        copy_sources(mutants, arguments.copy_to)
    if not arguments.programs:
        return 0
    chosen = [mutant for mutant in mutants if re.search(arguments.only, mutant.place)]
    if not chosen:
        sys.exit(f"error: no condition matches {arguments.only}")
    return test_mutants(chosen, arguments.programs)


if __name__ == "__main__":
    sys.exit(main())
