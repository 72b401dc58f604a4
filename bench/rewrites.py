"""Tries the tuner's passes on the captured pipelines and the recordings of real programs."""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cost_model import compile_kernel
from estimates import OWN_TARGETS, ROOT, TITLES, ToolError, given_modules, run, table
from load_order import order_of
from machine_code import Change
from pipelines import FOLDER
from results import replace_section

BUILD = FOLDER.parent
BENCH = BUILD / "bin/spirv-coopt-bench"
REWRITES = ["widen", "pad", "swizzle", "prefetch", "hint-unroll", "hint-dont-unroll"]
SHARED_MEMORY = {"rdna3": 65536, "rdna4": 65536, "ampere": 49152}
# Push constants for ncnn's two kinds of convolution, by the name of one. Captures hold no launch.
CONVOLUTIONS = {b"outw\0": "20,20,400,8,8,64", b"outcstep\0": "256,256,256"}
# By the constant that chooses the weights of ggml's matmul.
GGML_TYPES = {2: "Q4_0", 8: "Q8_0", 12: "Q4_K", 14: "Q6_K"}


def fires(gpu: str, module: Path, name: str, output: Path, *flags: str) -> bool:
    command: list[str | Path] = [
        BUILD / "bin/spirv-coopt",
        module,
        "--workload",
        module.with_suffix(".json"),
        *flags,
    ]
    device = [f"--target={OWN_TARGETS[gpu]}", f"--shared-memory={SHARED_MEMORY[gpu]}"]
    lenient = ["--target-env=spv1.6", "--scalar-block-layout", "--workgroup-scalar-block-layout"]
    printed = run(*command, "-o", output, f"--coopt-{name}", *device, *lenient, "--remarks=json")
    remarks = json.loads(printed)["modules"][0]["remarks"]
    if any(remark["reason"] == "rewrite-abandoned" for remark in remarks):
        raise ToolError(f"{name} was abandoned on {module}")
    return any(remark["kind"] == "applied" and remark["pass"] == name for remark in remarks)


def captured(gpu: str, program: str) -> list[Path]:
    return sorted((FOLDER / gpu / program).glob("*.spv"))


def firing(scratch: Path) -> str:
    counts = {}
    for program in sorted({folder.name for folder in FOLDER.glob("*/*")}):
        pipelines = [(gpu, module) for gpu in TITLES for module in captured(gpu, program)]
        counts[program] = [len(pipelines)] + [
            sum(fires(*each, name, scratch / "out.spv") for each in pipelines) for name in REWRITES
        ]
    counts["All"] = [sum(column) for column in zip(*counts.values(), strict=True)]
    rows = [[program, *map(str, row)] for program, row in counts.items()]
    return table(["Program", "Pipelines", *(f"`{name}`" for name in REWRITES)], rows)


def changed_kernels(recording: Path, names: list[str]) -> int:
    """The runner fails on other bytes, and on an added fault."""
    passes = [f"--pass=--coopt-{name}" for name in names]
    on_lavapipe = ["--device=lavapipe", "--seconds=0", "--budget=3600", "--restart", "--json"]
    kernels = json.loads(run(BENCH, "compare", recording, *passes, *on_lavapipe))["kernels"]
    run(BENCH, "check", recording, *passes, "--only-added")
    statuses = [kernel["status"] for kernel in kernels]
    if not set(statuses) <= {"equal", "unchanged", "no-matrices"}:
        raise ToolError(f"with {' '.join(passes)}, {recording} ends in {statuses}")
    return statuses.count("equal")


def executions(_: Path) -> str:
    recordings = sorted(BUILD.glob("programs/*/recording"))
    indices = [json.loads((each / "index.json").read_text()) for each in recordings]
    total = sum(kernel["has_matrices"] for index in indices for kernel in index["kernels"])
    # On lavapipe's small tiles, the target's choice is often no padding.
    alone = ["widen", "pad=16", "swizzle=2", *REWRITES[3:]]
    rows = [
        [
            ", ".join(f"`{name}`" for name in names),
            f"{sum(changed_kernels(each, names) for each in recordings)} of {total}",
        ]
        for names in [[name] for name in alone] + [alone[:4]]
    ]
    return table(["Passes", "Recorded kernels that change"], rows)


def conflicts_left(gpu: str, module: Path, *launch: str | Path) -> float:
    flags = [f"--target={OWN_TARGETS[gpu]}", "--pass=--coopt-pad", "--skip-validation", "--json=-"]
    (report,) = json.loads(run(BENCH, "check", module, *launch, *flags))["launches"]
    before, after = (variant["counts"]["bank_conflicts"] for variant in report["variants"])
    return float(after / before)


def convolutions(gpu: str, scratch: Path) -> Iterator[float]:
    for module in captured(gpu, "ncnn"):
        words = module.read_bytes()
        push = next((push for name, push in CONVOLUTIONS.items() if name in words), None)
        if push and b"inch\0" in words:
            # They declare their halves as integers, whose default values would multiply to 0.
            halves = {"buffers": [{"binding": each, "type": "f16"} for each in range(3)]}
            workload = scratch / "convolution.json"
            workload.write_text(
                json.dumps(json.loads(module.with_suffix(".json").read_text()) | halves)
            )
            yield conflicts_left(gpu, module, "--workload", workload, "--push", push)


def conflicts(scratch: Path) -> str:
    (gemm,) = given_modules(ROOT / "bench/pressure/unpadded_gemm.comp", scratch)
    rows = [
        [
            title,
            f"{conflicts_left(gpu, gemm, '--push=128,128,64'):.2f}",
            ", ".join(f"{ratio:.2f}" for ratio in sorted(convolutions(gpu, scratch))),
        ]
        for gpu, title in TITLES.items()
    ]
    return table(["Bank conflicts", "Our unpadded GEMM", "ncnn's convolutions"], rows)


def prefetched(gpu: str, module: Path, scratch: Path) -> list[str]:
    output, listings = scratch / "out.spv", Path(tempfile.mkdtemp(dir=scratch))
    if not fires(gpu, module, "prefetch", output):
        raise ToolError(f"nothing is prefetched in {module}")
    flags = [f"--workload={module.with_suffix('.json')}", f"--listings={listings}", "--json"]
    report = run(ROOT / "tools/mesa", gpu, "stats", module, output, *flags, "--skip-validation")
    sides: list[Any] = json.loads(report)["variants"]
    before, after = (order_of(file.read_text()) for file in sorted(listings.glob("*assembly.txt")))
    if after.ahead <= before.ahead or sides[1]["spills"] > 0:
        raise ToolError(f"on {TITLES[gpu]}, {module} spills, or its loads do not stay ahead")
    return [
        f"{before.ahead} → {after.ahead}",
        f"{after.overlapped} of {sides[1]['main_loop']['multiply_adds']}",
        *(
            " → ".join(f"{side[figure]:.0f}" for side in sides)
            for figure in ("spills", "registers", "occupancy")
        ),
        f"{Change(*sides).ratio('instructions'):.2f}",
    ]


def machine_code(scratch: Path) -> str:
    rows = []
    for gpu, title in TITLES.items():
        run(ROOT / "tools/mesa", gpu, "suite", "--export", scratch / gpu)
        # The quantized ones name their blocks.
        (f16,) = (m for m in captured(gpu, "ggml-matmul") if b"block_q" not in m.read_bytes())
        kernels = {"ggml's f16 matmul": f16}
        for module in captured(gpu, "ggml-matmul"):
            weights = json.loads(module.with_suffix(".json").read_text())["spec"].get("12")
            if module != f16 and weights in GGML_TYPES:
                kernels[f"ggml's {GGML_TYPES[weights]} matmul"] = module
        kernels["gemm_staged_direct"] = scratch / gpu / "gemm_staged_direct.spv"
        rows += [[name, title, *prefetched(gpu, each, scratch)] for name, each in kernels.items()]
    header = ["Prefetched", "GPU", "Loads ahead", "Multiply-adds before the wait"]
    return table([*header, "Spills", "Registers", "Occupancy", "Instructions"], sorted(rows))


def loop_sizes(gpu: str, module: Path) -> list[int]:
    report = json.loads(run(ROOT / "tools/mesa", gpu, "stats", module, module, "--json"))
    return sorted(loop["instructions"] for loop in report["variants"][0]["main_loop"]["loops"])


def widening(scratch: Path) -> str:
    source, rows = ROOT / "bench/pressure/staged_gemm.comp", []
    for guarded in (0, 1):
        plain = compile_kernel(source, scratch / "plain.spv", {"GUARDED": guarded})
        by_source = compile_kernel(source, scratch / "wide.spv", {"GUARDED": guarded, "WIDE": 1})
        widened = scratch / "widened.spv"
        run(BUILD / "bin/spirv-coopt", plain, "-o", widened, "--coopt-widen")
        for gpu, title in TITLES.items():
            (before,), (theirs,), (wide, other) = (
                loop_sizes(gpu, module) for module in (plain, by_source, widened)
            )
            counts = map(str, (before, theirs, wide, other))
            rows.append([title, "yes" if guarded else "no", *counts, f"{wide / theirs:.2f}"])
    header = ["GPU", "Guards", "Input", "Source rewrite", "Widened", "Its other version"]
    return table([*header, "Widened ÷ source rewrite"], sorted(rows))


def main() -> None:
    parser = argparse.ArgumentParser("tools/dev/measure/rewrites", description=__doc__)
    parser.add_argument("--update-docs", action="store_true")
    arguments = parser.parse_args()
    for section in firing, executions, widening, conflicts, machine_code:
        with tempfile.TemporaryDirectory() as scratch:
            text = section(Path(scratch))
        print(text, flush=True)
        if arguments.update_docs:
            replace_section(section.__name__, text)


if __name__ == "__main__":
    try:
        main()
    except (ToolError, OSError) as failure:
        sys.exit(f"error: {failure}")
