"""Tries the tuner's passes on the pipelines of tools/pipelines and the recordings of tools/programs."""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from estimates import OWN_TARGETS, ROOT, TITLES, ToolError, given_modules, run, table
from load_order import order_of
from machine_code import Change
from pipelines import FOLDER
from results import replace_section

BUILD = FOLDER.parent
BENCH = BUILD / "bin/spirv-coopt-bench"
REWRITES = ["pad", "swizzle", "prefetch", "hint-unroll", "hint-dont-unroll"]
SHARED_MEMORY = {"rdna3": 65536, "rdna4": 65536, "ampere": 49152}
# Push constants for ncnn's two kinds of convolution, by the name of one. Captures hold no launch.
CONVOLUTIONS = {b"outw\0": "20,20,400,8,8,64", b"outcstep\0": "256,256,256"}


def rewrite(module: Path, workload: Path, names: list[str], output: Path, *flags: str) -> bool:
    """Whether one of them fired."""
    command = [BUILD / "bin/spirv-coopt", module, "--workload", workload, "-o", output]
    passes = [f"--coopt-{name}" for name in names]
    lenient = ["--target-env=spv1.6", "--scalar-block-layout", "--workgroup-scalar-block-layout"]
    (report,) = json.loads(run(*command, *passes, *flags, *lenient, "--remarks=json"))["modules"]
    if any(remark["reason"] == "rewrite-abandoned" for remark in report["remarks"]):
        raise ToolError(f"{' '.join(passes)} was abandoned on {module}")
    own = {name.partition("=")[0] for name in names}
    return any(each["kind"] == "applied" and each["pass"] in own for each in report["remarks"])


def rewrite_for(gpu: str, module: Path, name: str, output: Path) -> bool:
    device = [f"--target={OWN_TARGETS[gpu]}", f"--shared-memory={SHARED_MEMORY[gpu]}"]
    return rewrite(module, module.with_suffix(".json"), [name], output, *device)


def captured(gpu: str, program: str) -> list[Path]:
    return sorted((FOLDER / gpu / program).glob("*.spv"))


def firing(scratch: Path) -> str:
    counts = {}
    for program in sorted({folder.name for folder in FOLDER.glob("*/*")}):
        pipelines = [(gpu, module) for gpu in TITLES for module in captured(gpu, program)]
        counts[program] = [len(pipelines)] + [
            sum(rewrite_for(*each, name, scratch / "out.spv") for each in pipelines)
            for name in REWRITES
        ]
    counts["All"] = [sum(column) for column in zip(*counts.values(), strict=True)]
    rows = [[program, *map(str, row)] for program, row in counts.items()]
    return table(["Program", "Pipelines", *(f"`{name}`" for name in REWRITES)], rows)


def keeps_its_bytes(module: Path, names: list[str], output: Path) -> bool:
    """False if nothing fired. The runner fails on other bytes, and on an added fault."""
    launches = sorted(module.parent.glob(f"{module.stem}-*.json"))
    if not rewrite(module, launches[0], names, output):
        return False
    for launch in launches:
        pair = [module, output, "--workload", launch, "--skip-validation"]
        run(BENCH, "compare", *pair, "--device=lavapipe", "--seconds=0")
        run(BENCH, "check", *pair, "--subgroup-size=8")
    return True


def executions(scratch: Path) -> str:
    modules = sorted(BUILD.glob("programs/*/recording/*.spv"))
    # On lavapipe's small tiles, the target's choice is often no padding.
    alone = ["pad=16", "swizzle=2", *REWRITES[2:]]
    rows = [
        [
            ", ".join(f"`{name}`" for name in names),
            f"{sum(keeps_its_bytes(each, names, scratch / 'out.spv') for each in modules)} of "
            f"{len(modules)}",
        ]
        for names in [[name] for name in alone] + [alone[:-1]]
    ]
    return table(["Passes", "Recorded kernels that change, and keep their bytes"], rows)


def conflicts_left(gpu: str, module: Path, *launch: str | Path) -> float:
    flags = [f"--target={OWN_TARGETS[gpu]}", "--pass=--coopt-pad", "--skip-validation", "--json=-"]
    (report,) = json.loads(run(BENCH, "check", module, *launch, *flags))["launches"]
    before, after = (variant["counts"]["bank_conflicts"] for variant in report["variants"])
    return float(after / before)


def convolutions(gpu: str) -> Iterator[float]:
    for module in captured(gpu, "ncnn"):
        words = module.read_bytes()
        push = next((push for name, push in CONVOLUTIONS.items() if name in words), None)
        if push and b"inch\0" in words:
            workload = module.with_suffix(".json")
            yield conflicts_left(gpu, module, "--workload", workload, "--push", push)


def conflicts(scratch: Path) -> str:
    (gemm,) = given_modules(ROOT / "bench/pressure/unpadded_gemm.comp", scratch)
    rows = [
        [
            title,
            f"{conflicts_left(gpu, gemm, '--push=128,128,64'):.2f}",
            ", ".join(f"{ratio:.2f}" for ratio in sorted(convolutions(gpu))),
        ]
        for gpu, title in TITLES.items()
    ]
    return table(["Bank conflicts", "Our unpadded GEMM", "ncnn's convolutions"], rows)


def prefetched(gpu: str, module: Path, scratch: Path) -> list[str]:
    output, listings = scratch / "out.spv", Path(tempfile.mkdtemp(dir=scratch))
    if not rewrite_for(gpu, module, "prefetch", output):
        raise ToolError(f"nothing is prefetched in {module}")
    pair = [module, output, "--workload", module.with_suffix(".json"), "--skip-validation"]
    report = run(ROOT / "tools/mesa", gpu, "stats", *pair, "--listings", listings, "--json")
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
        kernels["gemm_staged_direct"] = scratch / gpu / "gemm_staged_direct.spv"
        rows += [[name, title, *prefetched(gpu, each, scratch)] for name, each in kernels.items()]
    header = ["Prefetched", "GPU", "Loads ahead", "Multiply-adds before the wait"]
    return table([*header, "Spills", "Registers", "Occupancy", "Instructions"], sorted(rows))


def main() -> None:
    parser = argparse.ArgumentParser("tools/rewrites", description=__doc__)
    parser.add_argument("--update-docs", action="store_true")
    arguments = parser.parse_args()
    for section in firing, executions, conflicts, machine_code:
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
