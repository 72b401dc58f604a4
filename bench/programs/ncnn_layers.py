"""Runs single layers with ncnn on Vulkan, and prints the sums of their results.

By default two small ones, which lavapipe runs. With `all`, those of real networks' sizes too.
"""

import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import ncnn  # type: ignore[import-not-found]
import numpy as np  # type: ignore[import-not-found]


@dataclass(frozen=True)
class Layer:
    kind: str
    parameters: str
    inputs: list[tuple[int, ...]]
    weights: int = 0


def convolution(kind: str, inputs: int, outputs: int, side: int, stride: int, size: int) -> Layer:
    weights = inputs * outputs * side * side
    parameters = f"0={outputs} 1={side} 3={stride} 4={side // 2} 6={weights}"
    return Layer(kind, parameters, [(inputs, size, size)], weights)


def attention(head: int, queries: int, keys: int) -> Layer:
    return Layer("SDPA", "", [(8, queries, head), (8, keys, head), (8, keys, head)])


SMALL = [
    convolution("Convolution", 32, 32, 1, 1, 16),
    Layer("Gemm", "5=1 6=1 7=64 8=64 9=64 10=-1", [(64, 64)], 4096),
]
LARGE = [
    convolution("Convolution", 256, 256, 1, 1, 56),
    convolution("Convolution", 128, 128, 3, 1, 56),
    convolution("Convolution", 64, 128, 3, 2, 56),
    convolution("Convolution", 32, 64, 5, 1, 28),
    convolution("Deconvolution", 64, 64, 4, 2, 28),
    Layer("Gemm", "5=1 6=1 7=512 8=1024 9=1024 10=-1", [(512, 1024)], 1024 * 1024),
    Layer("Gemm", "3=1 6=1 10=-1", [(512, 768), (256, 768)]),
    attention(64, 256, 256),
    attention(128, 128, 512),
    attention(80, 77, 77),
]


def run(layer: Layer, folder: Path) -> float:
    random = np.random.default_rng(1)
    names = [f"in{index}" for index in range(len(layer.inputs))]
    lines = [f"Input {name} 0 1 {name}" for name in names]
    lines.append(f"{layer.kind} layer {len(names)} 1 {' '.join(names)} out {layer.parameters}")
    (folder / "param").write_text(f"7767517\n{len(lines)} {len(lines)}\n" + "\n".join(lines) + "\n")
    # A word of 0 says that floats follow.
    (folder / "bin").write_bytes(
        bytes(4) + random.normal(0, 0.1, layer.weights).astype(np.float32).tobytes()
    )
    values = [random.normal(0, 1, shape).astype(np.float32) for shape in layer.inputs]
    with ncnn.Net() as net:
        net.opt.use_vulkan_compute = True
        if net.load_param(str(folder / "param")) or net.load_model(str(folder / "bin")):
            raise SystemExit(f"ncnn cannot load: {lines[-1]}")
        with net.create_extractor() as extractor:
            for name, each in zip(names, values, strict=True):
                extractor.input(name, ncnn.Mat(each))
            return float(np.abs(np.array(extractor.extract("out")[1])).sum())


def main() -> None:
    # ncnn would open such a driver itself, past the loader and its layers.
    if "VK_DRIVER_FILES" in os.environ:
        os.environ["VK_ADD_DRIVER_FILES"] = os.environ.pop("VK_DRIVER_FILES")
    with tempfile.TemporaryDirectory() as folder:
        for layer in SMALL + LARGE * (sys.argv[1:] == ["all"]):
            print(layer.kind, run(layer, Path(folder)))


if __name__ == "__main__":
    main()
