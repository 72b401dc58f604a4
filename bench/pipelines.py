"""Counts the machine code of the pipelines that tools/pipelines captured, and judges it."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from estimates import OWN_TARGETS, ROOT, TITLES, ToolError, run, table
from machine_code import Change
from results import replace_section

FOLDER = Path(os.environ.get("COOPT_BUILD", ROOT / "build")) / "pipelines"
# The goal is no harm at all. A miss is reported, and fails only beyond this ratio of instructions.
MISSED = {("rdna3", "ggml-attention"): 1.03}
# The geometric mean of the ratios that must be kept: of memory instructions, or else of all.
GAINS = {
    ("ampere", "ggml-matmul"): ("memory", 0.6),
    ("ampere", "ncnn"): ("instructions", 0.96),
    ("rdna3", "ggml-attention"): ("memory", 0.9),
    ("rdna4", "ggml-attention"): ("memory", 0.92),
}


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
    flags = ["--json", "--skip-validation", "--assume-in-bounds", f"--target={OWN_TARGETS[gpu]}"]
    workload = module.with_suffix(".json")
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


def failures(group: Group) -> list[str]:
    key = (group.gpu, group.program)
    found = [
        f"{group.title}, {name}: {change.describe()}: {', '.join(change.harms())}"
        for name, change in group.changes.items()
        if change.harms() and not change.is_slight(MISSED.get(key, 0))
    ]
    if key in GAINS:
        figure, most = GAINS[key]
        mean = Change.mean(list(group.changes.values()), figure)
        found += [f"{group.title}: {figure} only fall to {mean:.3f}, not {most}"] * (mean > most)
    return found


def main() -> None:
    parser = argparse.ArgumentParser("tools/pipelines", description=__doc__)
    parser.add_argument("programs", nargs="+")
    parser.add_argument("--update-docs", action="store_true")
    arguments = parser.parse_args()
    groups = [measure_group(gpu, program) for program in arguments.programs for gpu in TITLES]
    print(report(groups), end="")
    if arguments.update_docs:
        replace_section("pipelines", report(groups))
    if found := [line for group in groups for line in failures(group)]:
        raise ToolError("these pipelines have regressed:\n" + "\n".join(found))


if __name__ == "__main__":
    try:
        main()
    except (ToolError, OSError) as failure:
        sys.exit(f"error: {failure}")
