"""Checks what the optimizer, with its default flags, makes of CubeCL's modules, and prints a table.

tools/dev/test/cubecl runs this with the project's programs and spirv-val on PATH.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tiles import Load, Module

# The reasons for which a variable has no SSA form.
NO_SSA_FORM = {"dynamic-element-index", "divergent-element-access"}
# Our own kernels: how many distinct tiles of right operands their loops load.
DISTINCT_TILES = {"attention": 12, "repro": 2}
ATTENTION_LOADS = 24
COLUMNS = (
    "Module",
    "Valid for",
    "Matrix variables",
    "Loads",
    "Right operands in loops",
    "Loads that repeat and stay",
    "On lavapipe",
)


class Refused(Exception):
    """A program failed."""


@dataclass
class Outcome:
    name: str
    cells: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        raise Refused(f"{command[0]} failed:\n{(done.stderr or done.stdout).strip()}")
    return done.stdout


def loads_of(module: Path) -> list[Load]:
    return Module(run("spirv-dis", "--raw-id", "--no-header", module)).loads()


def missed(report: Any, opcode: str) -> dict[int, set[str]]:
    """The reasons given for each instruction of that kind that stays."""
    reasons: dict[int, set[str]] = {}
    for remark in report["remarks"]:
        if remark["kind"] == "missed" and (remark["site"] or {}).get("opcode") == opcode:
            reasons.setdefault(remark["site"]["id"], set()).add(remark["reason"])
    return reasons


def listed(reasons: list[set[str]]) -> str:
    names = sorted(set().union(*reasons))
    return f" ({', '.join(f'`{name}`' for name in names)})" if names else ""


def check_validity(module: Path, optimized: Path, outcome: Outcome) -> list[str]:
    """Holds the output to the strictest rules that CubeCL's own module meets, and returns them."""
    rules, flags = "Vulkan 1.3", ["--target-env", "vulkan1.3", "--uniform-buffer-standard-layout"]
    try:
        run("spirv-val", *flags, module)
    except Refused:
        rules, flags = "SPIR-V 1.6", ["--target-env", "spv1.6"]
    run("spirv-val", *flags, optimized)
    outcome.cells.append(rules)
    return flags


def check_variables(report: Any, outcome: Outcome) -> None:
    before, after = (report["statistics"][when]["matrix_variables"] for when in ("before", "after"))
    reasons = list(missed(report, "OpVariable").values())
    outcome.cells.append(f"{before} → {after}{listed(reasons)}")
    excused = sum(1 for given in reasons if given & NO_SSA_FORM)
    if after > excused:
        outcome.failures.append(
            f"{after - excused} matrix variables are left that have an SSA form"
        )


def check_loads(kernel: str, before: list[Load], after: list[Load], outcome: Outcome) -> None:
    old, new = (
        [load.tile for load in loads if load.is_right_operand and load.in_loop]
        for loads in (before, after)
    )
    outcome.cells += [f"{len(before)} → {len(after)}", f"{len(old)} → {len(new)}"]
    if kernel == "attention" and len(old) != ATTENTION_LOADS:
        outcome.failures.append(f"CubeCL emits {len(old)} loads of K and V, not {ATTENTION_LOADS}")
    if kernel in DISTINCT_TILES and not len(set(old)) == len(new) == DISTINCT_TILES[kernel]:
        outcome.failures.append(
            f"{len(new)} loads are left of {len(set(old))} distinct right operands; "
            f"both should be {DISTINCT_TILES[kernel]}"
        )


def check_remarks(report: Any, after: list[Load], outcome: Outcome) -> None:
    reasons = missed(report, "OpCooperativeMatrixLoadKHR")
    repeats = [load.id for load in after if load.repeats]
    outcome.cells.append(f"{len(repeats)}{listed([reasons.get(id, set()) for id in repeats])}")
    if silent := [f"%{id}" for id in repeats if id not in reasons]:
        outcome.failures.append(f"no remark says why these loads stay: {', '.join(silent)}")


def check(module: Path) -> Outcome:
    outcome = Outcome(f"{module.parent.name}/{module.stem}")
    with tempfile.TemporaryDirectory() as scratch:
        optimized = Path(scratch) / "optimized.spv"
        try:
            reports = run("spirv-coopt", module, "-o", optimized, "--stats=json", "--remarks=json")
            [report] = json.loads(reports)["modules"]
            rules = check_validity(module, optimized, outcome)
            after = loads_of(optimized)
            check_variables(report, outcome)
            check_loads(module.stem, loads_of(module), after, outcome)
            check_remarks(report, after, outcome)
            flags = ("--workload", module.with_suffix(".json"), "--device=lavapipe", "--seconds=0")
            run("spirv-coopt-bench", "compare", module, optimized, *flags, *rules)
            outcome.cells.append("equal" if report["changed"] else "runs; unchanged")
        except Refused as refusal:
            outcome.cells.append("failed")
            outcome.failures.append(str(refusal))
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as tools/dev/test/cubecl --extract fills it")
    folder: Path = parser.parse_args().folder.absolute()
    modules = sorted(folder.glob("*/*.spv"))
    if not modules:
        sys.exit(f"error: {folder} holds no VERSION/NAME.spv")
    failures = [
        f"{version.name} lacks {kernel}.spv"
        for version in sorted({module.parent for module in modules})
        for kernel in DISTINCT_TILES
        if version / f"{kernel}.spv" not in modules
    ]
    print(f"| {' | '.join(COLUMNS)} |\n|---|---|--:|--:|--:|---|---|", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for outcome in pool.map(check, modules):
            print(f"| {' | '.join([outcome.name, *outcome.cells])} |", flush=True)
            failures += [f"{outcome.name}: {failure}" for failure in outcome.failures]
    if failures:
        sys.exit("\n".join(f"error: {failure}" for failure in failures))


if __name__ == "__main__":
    main()
