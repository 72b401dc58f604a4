"""Tabulates the machine code that Mesa's compilers make of modules before and after optimization.

Flags that are not listed here, such as --spec, --late-spec and --assume-in-bounds, go to
`spirv-coopt-bench stats`; write their values with "=". A NAME.json beside a module is its workload.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

from machine_code import Change, Figures

ROOT = Path(__file__).resolve().parent.parent
TITLES = {"rdna3": "RDNA3", "rdna4": "RDNA4", "ampere": "Ampere"}
OWN_TARGETS = {"rdna3": "radv-rdna3", "rdna4": "radv-rdna4", "ampere": "nvk"}
STOCK = "spirv-opt -O"
LARGE_TILE = [128, 128, 128, 32, 64, 64, 2, 16, 16, 16, 32, 1]


class ToolError(Exception):
    """A program failed. The message is its own."""


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        raise ToolError((done.stdout + done.stderr).strip())
    return done.stdout


@dataclass
class Row:
    """One module on one GPU. `after` has a column for spirv-opt -O and one for each target."""

    module: str
    driver: str = ""
    before: Figures = field(default_factory=dict)
    after: dict[str, Figures] = field(default_factory=dict)
    error: str = ""

    def change(self, column: str) -> Change:
        return Change(self.before, self.after[column])


@dataclass
class Job:
    """How to optimize. The target "own" stands for that of the GPU at hand."""

    targets: Sequence[str] = ("generic", "own")
    flags: Sequence[str] = ()
    stock: bool = True

    def measure(self, gpu: str, module: Path) -> Row:
        row = Row(module.stem)
        workload = module.with_suffix(".json")
        command = [str(ROOT / "tools/mesa"), gpu, "stats", str(module), "--json", *self.flags]
        if workload.exists():
            command += ["--workload", str(workload)]
        targets = [OWN_TARGETS[gpu] if target == "own" else target for target in self.targets]
        command += [f"--target={target}" for target in targets] + ["--stock"] * self.stock
        try:
            report = json.loads(run(*command))
        except ToolError as error:
            row.error = str(error).split("error: ", 1)[-1].split("\n")[0] or "the runner failed"
            return row
        row.driver = report["device"]["driver"]
        row.before, *others = report["variants"]
        columns = [STOCK] * self.stock + [f"coopt {target}" for target in targets]
        row.after = dict(zip(columns, others, strict=True))
        try:
            for column in columns:
                row.change(column)
        except ValueError as error:
            row.error = str(error)
        return row

    def measure_all(self, gpu: str, modules: Sequence[Path]) -> list[Row]:
        print(f"Compiling {len(modules)} modules for {TITLES[gpu]}", file=sys.stderr)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return list(pool.map(lambda module: self.measure(gpu, module), modules))


def suite_modules(gpu: str, scratch: Path) -> list[Path]:
    run(ROOT / "tools/mesa", gpu, "suite", "--export", scratch / gpu)
    return sorted((scratch / gpu).glob("*.spv"))


def ggml_matmuls(scratch: Path) -> list[Path]:
    """The modules that have the matmul's variables."""
    run(ROOT / "tools/dev/measure/corpus", "--extract", scratch / "ggml")
    names = [b"cache_a\0", b"cache_b\0", b"sums\0", b"coopmat_stage\0"]
    modules = sorted((scratch / "ggml").glob("*.spv"))
    return [module for module in modules if all(name in module.read_bytes() for name in names)]


def large_tile_flags() -> list[str]:
    return [f"--spec={index}={value}" for index, value in enumerate(LARGE_TILE)]


def given_modules(path: Path, scratch: Path) -> list[Path]:
    """A module, or those in a folder. GLSL is compiled first."""
    modules = []
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.suffix == ".comp":
            module = Path(tempfile.mkdtemp(dir=scratch)) / f"{file.stem}.spv"
            run("glslang", "--target-env", "vulkan1.3", file, "-o", module)
            if file.with_suffix(".json").exists():
                module.with_suffix(".json").symlink_to(file.with_suffix(".json").resolve())
            modules.append(module)
        elif file.suffix in (".spv", ".spvasm") or file == path:
            modules.append(file)
    if not modules:
        raise ToolError(f"{path} holds no .spv, .spvasm or .comp file")
    return modules


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = [[" ".join(cell.replace("|", "\\|").split()) for cell in line] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def describe_change(row: Row, column: str) -> str:
    return "unchanged" if row.after[column]["unchanged"] else row.change(column).describe()


def failures(rows: Sequence[Row]) -> str:
    causes: dict[str, list[str]] = {}
    for row in rows:
        if row.error:
            causes.setdefault(row.error, []).append(row.module)
    return "".join(
        f"\nNot measured ({', '.join(names) if len(names) < 4 else f'{len(names)} modules'}): "
        f"{cause}.\n"
        for cause, names in causes.items()
    )


def detail_table(rows: Sequence[Row]) -> str:
    compiled = [row for row in rows if not row.error]
    columns = list(compiled[0].after) if compiled else []
    figures = ["instructions", "registers", "spills", "occupancy"]
    body = [
        [row.module]
        + [f"{row.before[name]:.0f}" for name in figures]
        + [describe_change(row, column) for column in columns]
        for row in compiled
    ]
    return table(["Module", *map(str.capitalize, figures), *columns], body) + failures(rows)


def summary_table(results: dict[str, list[Row]]) -> str:
    body = []
    for gpu, all_rows in results.items():
        rows = [row for row in all_rows if not row.error]
        for column in rows[0].after if rows else []:
            body.append(
                [TITLES[gpu], column, *Change.summarize([row.change(column) for row in rows])]
            )
    header = ["GPU", "Optimizer", *Change.SUMMARY]
    return table(header, body) + "".join(map(failures, results.values()))


def main() -> int:
    parser = argparse.ArgumentParser("tools/estimates", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("paths", type=Path, nargs="*", metavar="PATH", help="a module or GLSL file, or a folder")
    add("--suite", action="store_true", help="the suite's workloads")
    add("--ggml", action="store_true", help="ggml's matmuls, with the large tile")
    add("--every", type=int, default=1, metavar="N", help="only every Nth module")
    add("--gpu", action="append", choices=list(TITLES), help="repeatable; default: all")
    add("--target", action="append", help="repeatable; default: generic and own, the GPU's")
    add("--no-stock", action="store_true", help="leave out spirv-opt -O")
    add("--summary", action="store_true", help="leave out the single modules")
    add("--json", action="store_true", help="print every figure as JSON")
    arguments, flags = parser.parse_known_args()
    if [bool(arguments.paths), arguments.suite, arguments.ggml].count(True) != 1:
        parser.error("give either paths, --suite or --ggml")
    if arguments.every < 1:
        parser.error("--every takes a positive number")
    flags += large_tile_flags() if arguments.ggml else []
    job = Job(arguments.target or Job.targets, flags, not arguments.no_stock)

    results = {}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        modules = [module for path in arguments.paths for module in given_modules(path, scratch)]
        modules += ggml_matmuls(scratch) if arguments.ggml else []
        for gpu in arguments.gpu or TITLES:
            chosen = suite_modules(gpu, scratch) if arguments.suite else modules
            results[gpu] = job.measure_all(gpu, chosen[:: arguments.every])

    if arguments.json:
        gpus = {gpu: [asdict(row) for row in rows] for gpu, rows in results.items()}
        print(json.dumps({"version": 1, "kind": "estimates", "gpus": gpus}, indent=2))
    else:
        print("Counts of machine code, not timings. Ratios are after ÷ before, in the main loop.\n")
        for gpu, rows in () if arguments.summary else results.items():
            print(f"### {TITLES[gpu]}\n\n{detail_table(rows)}")
        print(summary_table(results), end="")
    return int(all(row.error for rows in results.values() for row in rows))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (ToolError, OSError) as failure:
        sys.exit(f"error: {failure}")
