"""Runs a convolution and a matrix product with ncnn on Vulkan, and prints the results' sums."""

import tempfile
from pathlib import Path

import ncnn  # type: ignore[import-not-found]
import numpy as np  # type: ignore[import-not-found]

# The layer's line, the shape of its input, and how many weights it has.
LAYERS = [
    ("Convolution layer 1 1 in out 0=32 1=1 6=1024", (32, 16, 16), 1024),
    ("Gemm layer 1 1 in out 5=1 6=1 7=64 8=64 9=64 10=-1", (64, 64), 4096),
]


def run(line: str, shape: tuple[int, ...], weights: int, folder: Path) -> float:
    random = np.random.default_rng(1)
    (folder / "param").write_text(f"7767517\n2 2\nInput in 0 1 in\n{line}\n")
    # A word of 0 says that floats follow.
    (folder / "bin").write_bytes(
        bytes(4) + random.normal(0, 0.1, weights).astype(np.float32).tobytes()
    )
    values = random.normal(0, 1, shape).astype(np.float32)
    with ncnn.Net() as net:
        net.opt.use_vulkan_compute = True
        if net.load_param(str(folder / "param")) or net.load_model(str(folder / "bin")):
            raise SystemExit(f"ncnn cannot load: {line}")
        with net.create_extractor() as extractor:
            extractor.input("in", ncnn.Mat(values))
            return float(np.abs(np.array(extractor.extract("out")[1])).sum())


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for line, shape, weights in LAYERS:
            print(line.split()[0], run(line, shape, weights, Path(folder)))


if __name__ == "__main__":
    main()
