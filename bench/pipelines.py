"""Counts and judges the machine code of what tools/dev/measure/pipelines captured."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import step_back
from estimates import OWN_TARGETS, ROOT, TITLES, ToolError, run, table
from machine_code import Change
from results import replace_section

FOLDER = Path(os.environ.get("COOPT_BUILD", ROOT / "build")) / "pipelines"
PROGRAMS = ("ggml-matmul", "ggml-attention", "ncnn", "cubecl")


@dataclass(frozen=True)
class Group:
    gpu: str
    program: str
    changes: dict[str, Change]

    @property
    def title(self) -> str:
        return f"{self.program} on {TITLES[self.gpu]}"


def measure(gpu: str, module: Path) -> Change:
    """With the flags by which the runner makes what the layer does."""
    flags = ["--json", "--skip-validation", f"--target={OWN_TARGETS[gpu]}"]
    workload = module.with_suffix(".json")
    if not json.loads(workload.read_text()).get("robustness"):
        flags.append("--assume-in-bounds")
    report = run(ROOT / "tools/mesa", gpu, "stats", module, "--workload", workload, *flags)
    before, after = json.loads(report)["variants"]
    return Change(before, after)


def measure_group(gpu: str, program: str) -> Group:
    modules = sorted((FOLDER / gpu / program).glob("*.spv"))
    print(f"Compiling {len(modules)} pipelines of {program} for {TITLES[gpu]}", file=sys.stderr)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        changes = pool.map(lambda module: measure(gpu, module), modules)
        return Group(gpu, program, dict(zip((each.stem for each in modules), changes, strict=True)))


def report(groups: Sequence[Group]) -> str:
    rows = [
        [group.program, TITLES[group.gpu], *Change.summarize(list(group.changes.values()))]
        for group in groups
    ]
    harmed = [
        [group.title, change.describe(), ", ".join(change.harms())]
        for group in groups
        for change in group.changes.values()
        if change.harms()
    ]
    text = table(["Program", "GPU", *Change.SUMMARY], rows)
    return text + (f"\n{table(['Harmed', 'Change', 'Rule'], harmed)}" if harmed else "")


def main() -> None:
    parser = argparse.ArgumentParser("tools/dev/measure/pipelines", description=__doc__)
    parser.add_argument("--update", action="store_true")
    update = parser.parse_args().update
    groups = [measure_group(gpu, program) for program in PROGRAMS for gpu in TITLES]
    step_back.hold(
        "pipelines", {each.title: list(each.changes.values()) for each in groups}, update
    )
    print(report(groups), end="")
    if update:
        replace_section("pipelines", report(groups))


if __name__ == "__main__":
    try:
        main()
    except (ToolError, OSError, ValueError) as failure:
        sys.exit(f"error: {failure}")
