"""Times llama-bench on a shim, where all its time is the host's, without a profile and with one."""

import json
import os
import random
import statistics
import subprocess
import sys
from pathlib import Path

BENCH = str(Path(os.environ["COOPT_BUILD"]) / "bin/spirv-coopt-bench")
PAIRS, TOKENS = 20, 8
MOST_NANOSECONDS, MOST_RATIO = 1000, 1.02


def token_nanoseconds(prefix: list[str], command: list[str]) -> float:
    """The least of many, since other processes only add to it."""
    flags = ["-p", "0", "-n", str(TOKENS), "-r", "100", "-o", "json"]
    output = subprocess.run([*prefix, *command, *flags], check=True, capture_output=True).stdout
    return float(min(json.loads(output)[0]["samples_ns"])) / TOKENS


def main() -> None:
    recording, profile, *command = sys.argv[1:]
    kernels = json.loads((Path(recording) / "index.json").read_text())["kernels"]
    dispatches = sum(kernel["dispatches"] for kernel in kernels) / TOKENS
    sides = [[], [BENCH, "exec", "--profile", profile, "--"]]
    pairs = []
    for _ in range(PAIRS):
        times = {side: token_nanoseconds(sides[side], command) for side in random.sample([0, 1], 2)}
        pairs.append((times[0], times[1]))
    ratios = sorted(after / before for before, after in pairs)
    ratio = statistics.median(ratios)
    before = statistics.median(pair[0] for pair in pairs) / dispatches
    print(f"{dispatches:.0f} dispatches to a token, each {before:.0f} ns of the program's time")
    print(
        f"with the profile: {ratio:.3f} (quartiles {ratios[PAIRS // 4]:.3f} and "
        f"{ratios[-PAIRS // 4]:.3f}), or {before * (ratio - 1):.0f} ns more for each"
    )
    if before * (ratio - 1) >= MOST_NANOSECONDS or ratio >= MOST_RATIO:
        sys.exit("choosing costs 1 us or 2% or more")


if __name__ == "__main__":
    main()
