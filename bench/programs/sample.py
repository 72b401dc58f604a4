"""Tunes coopt-sample with and without its poor kernels, and times what a profile costs."""

import json
import math
import os
import random
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["COOPT_BUILD"])
FOLDER = BUILD / "programs/sample"
SAMPLE = str(BUILD / "bin/coopt-sample")
PAIRS = 300
MOST_OVERHEAD = 1.02


def tune(name: str, *flags: str) -> tuple[list[str], Any]:
    """The winners' labels, and the timing of the whole program."""
    profile = FOLDER / f"{name}.profile"
    profile.unlink(missing_ok=True)
    for earlier in FOLDER.glob("*.recording"):
        shutil.rmtree(earlier)
    command = [str(BUILD / "bin/spirv-coopt-bench"), "run", "--tune", "--json"]
    command += ["--profile", str(profile), "--", SAMPLE, *flags]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    print(f"{name}: {report['summary']}")
    return [each["label"] for each in report["kernels"] if each["status"] == "winner"], report[
        "timing"
    ]


def dispatch_seconds(with_profile: bool) -> float:
    # One thread is steadier. No winner is among the tight kernels, so only the layer's cost shows.
    environment = os.environ | {"LP_NUM_THREADS": "0", "COOPT_LOG": "off"}
    if with_profile:
        environment |= {
            "VK_ADD_LAYER_PATH": str(BUILD / "share/vulkan/explicit_layer.d"),
            "VK_INSTANCE_LAYERS": "VK_LAYER_COOPT_optimizer",
            "COOPT_PROFILE": str(FOLDER / "wasteful.profile"),
        }
    output = subprocess.run(
        [SAMPLE, "--tight", "2"], env=environment, check=True, capture_output=True
    )
    return float(output.stdout.split()[-1])


def overhead() -> float:
    """The upper end of the sign test's 99% interval for the median ratio."""
    ratios = []
    for _ in range(PAIRS):
        seconds = {turn: dispatch_seconds(turn) for turn in random.sample([False, True], 2)}
        ratios.append(seconds[True] / seconds[False])
    ratios.sort()
    tail = math.floor(PAIRS / 2 - statistics.NormalDist().inv_cdf(0.995) * math.sqrt(PAIRS) / 2)
    low, high = ratios[tail - 1], ratios[-tail]
    print(f"dispatch time with a profile: {statistics.median(ratios):.3f} [{low:.3f}, {high:.3f}]")
    return high


def find_the_win() -> None:
    winners, timing = tune("wasteful")
    poor = {f"sample_{name}.comp" for name in ("wasteful", "projection", "smooth")}
    if set(winners) != poor or timing["verdict"] != "faster":
        sys.exit(f"the poor kernels alone must win and speed up the program: {winners}, {timing}")


def find_it_beside_a_busy_core() -> None:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
        try:
            for _ in range(10):
                find_the_win()
        finally:
            rival.kill()


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    if "--busy" in sys.argv:
        find_it_beside_a_busy_core()
        return
    find_the_win()
    if winners := tune("tight", "--tight")[0]:
        sys.exit(f"no tight kernel may change: {winners}")
    if overhead() >= MOST_OVERHEAD:
        sys.exit("a profile may add 2% or more to the dispatch time; is the machine quiet?")


if __name__ == "__main__":
    main()
