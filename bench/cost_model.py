"""Calibrates the register model on GEMMs, and judges the targets on attention kernels."""

import itertools
import random
import re
import statistics
from collections.abc import Mapping
from pathlib import Path

import estimates
from estimates import ROOT, TITLES, Job, Row, ToolError, run, table
from machine_code import Change

CASES = ROOT / "tests/cases/attention"
# As the default target names its GPUs.
HARDWARE = {"rdna3": "amd-rdna3", "rdna4": "amd-rdna4", "ampere": "nvidia"}
# What each attention kernel leaves to gain: STAGED, RELOAD_Q and SPILLED_OUTPUT.
VARIANTS = {"direct": (0, 0, 0), "staged": (1, 0, 0), "reload_q": (0, 1, 0), "spilled": (0, 0, 1)}
# Head dimension / 16, query tiles, key tiles.
SHAPES = [(2, 2, 2), (4, 2, 2), (5, 2, 1), (6, 2, 2), (4, 3, 2), (4, 2, 4)]
GEMM_SHAPES = [(2, 2), (3, 4), (4, 4), (5, 4), (4, 5), (6, 4), (5, 5), (7, 4), (5, 6), (6, 6)]
MIXED_DEFINES: dict[str, list[object]] = {
    "SUBGROUPS": [1, 2, 4],
    "ROWS": [1, 2, 3, 4],
    "COLUMNS": [1, 2, 3, 4],
    "STEPS": [1, 2, 4],
    "SUM": ["float", "float", "float16_t"],
    "RIGHT_LAYOUT": [0, 1],
    "MARKED": [0, 1],
    "VECTORS": [0, 1],
    "FIXED_LEFT": [0, 0, 1],
    "LOADED_SUMS": [0, 0, 0, 1],
    "RESCALED": [0, 0, 1],
}


def compile_kernel(source: Path, module: Path, defines: Mapping[str, object]) -> Path:
    flags = [f"-D{name}={value}" for name, value in defines.items()]
    run("glslang", "--target-env", "vulkan1.3", *flags, source, "-o", module)
    return module


def attention_cases(scratch: Path) -> list[Path]:
    sources = [each for each in sorted(CASES.glob("*.comp")) if ".by_source" not in each.name]
    return [compile_kernel(each, scratch / f"{each.stem}.spv", {}) for each in sources]


def scalar_arrays(scratch: Path) -> list[Path]:
    source = ROOT / "bench/pressure/scalar_array.comp"
    return [
        compile_kernel(source, scratch / f"scalar_array_{length}.spv", {"LENGTH": length})
        for length in (96, 128)
    ]


def prone_to_copies(scratch: Path) -> list[Path]:
    return [
        compile_kernel(ROOT / f"bench/pressure/{name}.comp", scratch / f"{name}.spv", {})
        for name in ("cached_left_tiles", "parked_accumulators")
    ]


def other_attention_shapes(scratch: Path) -> list[Path]:
    names = ["DEPTH", "STRIPS", "KEYS", "STAGED", "RELOAD_Q", "SPILLED_OUTPUT"]
    return [
        compile_kernel(
            ROOT / "bench/pressure/attention.comp",
            scratch / f"{variant}_d{shape[0] * 16}_{shape[1]}x{shape[2]}.spv",
            dict(zip(names, shape + switches, strict=True)),
        )
        for shape, (variant, switches) in itertools.product(SHAPES, VARIANTS.items())
    ]


def mixed_shapes(scratch: Path, seed: int, count: int) -> list[Path]:
    """Each is named by its values, in the order of MIXED_DEFINES."""
    draw = random.Random(seed)
    modules = []
    for _ in range(count):
        defines = {name: draw.choice(values) for name, values in MIXED_DEFINES.items()}
        module = scratch / f"{'-'.join(map(str, defines.values()))}.spv"
        modules.append(compile_kernel(ROOT / "bench/pressure/mixed.comp", module, defines))
    return modules


def measure(modules: list[Path]) -> dict[str, list[Row]]:
    job = Job(flags=["--assume-in-bounds"], stock=False)
    return {gpu: job.measure_all(gpu, modules) for gpu in TITLES}


def judged(results: dict[str, list[Row]]) -> str:
    harmed = [
        [TITLES[gpu], row.module, column, row.change(column).describe()]
        for gpu, rows in results.items()
        for row in rows
        for column in row.after
        if column != estimates.STOCK and row.change(column).harms()
    ]
    header = ["GPU", "Harmed", "Optimizer", "Change"]
    return estimates.summary_table(results) + (f"\n{table(header, harmed)}" if harmed else "")


def cases_section(scratch: Path) -> str:
    return judged(measure(attention_cases(scratch)))


def shapes_section(scratch: Path) -> str:
    return judged(measure(other_attention_shapes(scratch)))


def drawn_section(scratch: Path) -> str:
    """The rules were made on the draws 1 and 2. Take a new one after fitting them to this."""
    modules = mixed_shapes(scratch, seed=3, count=100)
    job = Job(["own"], ["--assume-in-bounds"], stock=False)
    return judged({gpu: job.measure_all(gpu, modules) for gpu in TITLES})


def live_registers(optimizer: Path, module: Path) -> dict[str, int]:
    text = run(optimizer, module, "--print-analysis")
    return {name: int(live) for name, live in re.findall(r"registers on (\S+): (\d+) live", text)}


def registers_section(scratch: Path, optimizer: Path) -> str:
    modules = []
    for (rows, columns), staged in itertools.product(GEMM_SHAPES, (0, 1)):
        defines = {"ROWS": rows, "COLUMNS": columns, "STAGED": staged, "SUM": "float"}
        module = scratch / f"gemm_{rows}x{columns}_{staged}.spv"
        compile_kernel(ROOT / "bench/pressure/gemm.comp", module, defines)
        run(optimizer, module, "-o", module, "--coopt-promote", "--coopt-unroll", "--coopt-promote")
        modules.append(module)
    live = {module.stem: live_registers(optimizer, module) for module in modules}

    body = []
    for gpu, target in HARDWARE.items():
        measured = Job(["generic"], ["--pass=--coopt-specialize"], False).measure_all(gpu, modules)
        pairs = [(live[row.module][target], row.before) for row in measured]
        extra = [figures["registers"] - model for model, figures in pairs if not figures["spills"]]
        clean = max(model for model, figures in pairs if not figures["spills"])
        spilling = min((model for model, figures in pairs if figures["spills"]), default="none")
        spread = f"{min(extra):.0f} / {statistics.median(extra):.0f} / {max(extra):.0f}"
        body.append([TITLES[gpu], str(len(pairs)), spread, str(clean), str(spilling)])
    header = ["GPU", "Kernels", "Compiler's registers minus live ones: least / median / most"]
    return table([*header, "Most live without a spill", "Fewest live with one"], body)


def all_kernels(scratch: Path) -> dict[str, list[Change]]:
    """Each kernel of ours that the results list, and every eighth of ggml's matmuls, alone."""
    ours = attention_cases(scratch) + scalar_arrays(scratch) + other_attention_shapes(scratch)
    ours += prone_to_copies(scratch)
    matmuls = estimates.ggml_matmuls(scratch)[::8]
    changes = {}
    for gpu, title in TITLES.items():
        for modules, job in (
            (ours, Job(flags=["--assume-in-bounds"], stock=False)),
            (estimates.suite_modules(gpu, scratch), Job(stock=False)),
            (matmuls, Job(["own"], estimates.large_tile_flags(), stock=False)),
        ):
            for row in job.measure_all(gpu, modules):
                if row.error:
                    raise ToolError(f"{title}, {row.module}: {row.error}")
                for column in row.after:
                    changes[f"{title}, {row.module}, {column}"] = [row.change(column)]
    return changes
