"""Measures afresh and rewrites the tables of docs/results.md."""

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cost_model
import estimates
import step_back
from estimates import ROOT, TITLES, Job, ToolError, run, table

PAGE = ROOT / "docs/results.md"
RUNNER = Path(os.environ.get("COOPT_BUILD", ROOT / "build")) / "bin/spirv-coopt-bench"
LAVAPIPE = ["--device", "lavapipe"]
TRIALS = 100


def conditions(report: dict[str, Any], loads: list[float]) -> str:
    processor = re.search(r"^model name.*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return (
        f"Timings with {report['device']['driver']} on one of {os.cpu_count()} cores of "
        f"{processor[1] if processor else 'an unknown processor'}, at a load average of "
        f"{statistics.mean(loads):.1f}, the runner included.\n"
    )


def interval(timing: dict[str, Any]) -> str:
    return f"{timing['ratio']:.3f} [{timing['ratio_low']:.3f}, {timing['ratio_high']:.3f}]"


def timings(scratch: Path) -> str:
    run(RUNNER, "suite", *LAVAPIPE, "--seconds", "3", "-o", scratch)
    report = json.loads((scratch / "suite.json").read_text())
    rows = []
    skipped = []
    for workload in report["workloads"]:
        if workload["outcome"] == "skipped":
            skipped.append(f"`{workload['name']}`")
            continue
        original, *others = workload["variants"]
        rows.append(
            [workload["name"], workload["size"], f"{original['seconds'] * 1e3:.3f}"]
            + [
                f"{interval(other)} {other['verdict']}" + ", unchanged" * other["unchanged"]
                for other in others
            ]
            + [interval(workload["timing"]["control"])]
        )
    header = ["Workload", "Size", "Original, ms", "spirv-opt -O", "coopt generic", "A/A control"]
    text = f"{table(header, rows)}\n{conditions(report, [os.getloadavg()[1]])}"
    return text + (f"Lavapipe lacks the types of {', '.join(skipped)}.\n" if skipped else "")


def suite(scratch: Path) -> str:
    results = {gpu: Job().measure_all(gpu, estimates.suite_modules(gpu, scratch)) for gpu in TITLES}
    return cost_model.judged(results)


def calibration(scratch: Path) -> str:
    for steps in (2000, 2060):
        source, module = ROOT / "bench/calibration.comp", scratch / f"{steps}.spv"
        run("glslang", "--target-env", "vulkan1.3", f"-DSTEPS={steps}", source, "-o", module)
    run(RUNNER, "suite", *LAVAPIPE, "--export", scratch, "gemm_early_exit")
    gemm = scratch / "gemm_early_exit.spv"
    experiments: dict[str, list[str | Path]] = {
        "`gemm_early_exit` against itself": [gemm, gemm, "--workload", gemm.with_suffix(".json")],
        "A loop with 3% more steps": [scratch / "2000.spv", scratch / "2060.spv", "--groups", "4"],
    }
    verdicts = ["faster", "slower", "same", "inconclusive"]
    rows = []
    loads = []
    for title, arguments in experiments.items():
        results = []
        for _ in range(TRIALS):
            command = ["compare", *LAVAPIPE, "--json", "--seconds", "1", *arguments]
            report = json.loads(run(RUNNER, *command))
            results.append(report["variants"][1])
            loads.append(os.getloadavg()[0])
        counts = Counter(result["verdict"] for result in results)
        median = statistics.median(result["ratio"] for result in results)
        rows.append([title, *(str(counts[verdict]) for verdict in verdicts), f"{median:.3f}"])
    header = [f"{TRIALS} trials of", *map(str.capitalize, verdicts), "Median ratio"]
    return f"{table(header, rows)}\n{conditions(report, loads)}"


SECTIONS: dict[str, Callable[[Path], str]] = {
    "timings": timings,
    "suite": suite,
    "attention": cost_model.cases_section,
    "shapes": cost_model.shapes_section,
    "drawn": cost_model.drawn_section,
    "registers": lambda path: cost_model.registers_section(path, RUNNER.with_name("spirv-coopt")),
    "calibration": calibration,
}


def replace_section(name: str, text: str) -> None:
    head, opening, rest = PAGE.read_text().partition(f"<!-- {name} -->\n")
    _, closing, tail = rest.partition(f"<!-- /{name} -->\n")
    if not closing:
        raise ToolError(f"{PAGE} lacks the markers for {name}; restore them from git")
    draft = PAGE.with_suffix(".new")
    draft.write_text(head + opening + text + closing + tail)
    draft.replace(PAGE)


def main() -> None:
    parser = argparse.ArgumentParser("tools/dev/measure/results", description=__doc__)
    default = [name for name in SECTIONS if name != "calibration"]
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"{', '.join(SECTIONS)}; default: all but the last, which no pass affects",
    )
    parser.add_argument("--check", action="store_true", help="only check against stepping back")
    parser.add_argument("--update", action="store_true", help="only commit to today's figures")
    arguments = parser.parse_args()
    if arguments.check or arguments.update:
        with tempfile.TemporaryDirectory() as scratch:
            step_back.hold("kernels", cost_model.all_kernels(Path(scratch)), arguments.update)
        return
    names = arguments.sections or default
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"unknown section {unknown.pop()}")
    for name in names:
        print(f"Measuring: {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            replace_section(name, SECTIONS[name](Path(scratch)))


if __name__ == "__main__":
    try:
        main()
    except (ToolError, OSError) as failure:
        sys.exit(f"error: {failure}")
