"""Checks that includes point one way, that only src/platform/ knows the system, and that the
optimizer names the operands that it reads."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each part may include, beside itself and all that those may. The first match counts.
USES: dict[str, list[str]] = {
    "include/": [],
    "src/ir/": [],
    "src/platform/": [],
    "src/analysis/": ["src/ir/", "include/"],
    "passes/support/": ["src/analysis/"],
    "passes/cost/": ["passes/support/"],
    "passes/": ["passes/cost/"],
    "src/driver/": ["passes/"],
    "src/io/": ["src/ir/", "src/platform/", "include/"],
    "src/reflect/": ["src/io/"],
    "src/formats/": ["src/reflect/", "src/driver/"],
    "src/vulkan/": ["src/reflect/"],
    "src/simulator/": ["src/reflect/"],
    "src/runner/": ["src/simulator/", "src/vulkan/", "src/formats/"],
    "src/layer/entry.": ["src/layer/device.", "src/layer/recording/"],
    "src/layer/device.": ["src/layer/switching/"],
    "src/layer/switching/": ["src/layer/tracking/"],
    "src/layer/recording/": ["src/layer/timing/"],
    "src/layer/timing/": ["src/layer/tracking/"],
    "src/layer/tracking/": ["src/layer/"],
    "src/layer/": ["src/formats/"],
    "tools/spirv-coopt/": ["src/formats/"],
    "tools/spirv-coopt-bench/": ["src/runner/"],
}
UNRESTRICTED = ("tests/", "bench/", "examples/")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]((?:coopt|src|passes|tools|tests|bench|\.\.)/[^">]+)')
# The compiler refuses instruction[1]. This is the other way to write it.
NUMBERED_OPERAND = re.compile(r"\boperands(\[|\.subspan\(|\.first\()\d")
SYSTEM_SPECIFIC = re.compile(
    r"#\s*include\s*<(sys/\w+|unistd|fcntl|dlfcn|poll|spawn|link|windows)\.h>"
    r"|\b(_WIN32|__linux__|(get|set|unset)env)\b"
)


def part_of(path: str) -> str | None:
    return next((part for part in USES if path.startswith(part)), None)


def may_use(part: str, other: str | None) -> bool:
    return part == other or any(may_use(used, other) for used in USES[part])


def breaches(path: str, source: str) -> Iterator[str]:
    if path.startswith(UNRESTRICTED):
        return
    part = part_of(path)
    if part is None:
        yield f"{path}: this folder has no place in docs/internals/architecture.md"
        return
    for number, line in enumerate(source.splitlines(), 1):
        if include := INCLUDE.match(line):
            target = re.sub("^coopt/", "include/", include[1])
            if not may_use(part, part_of(target)):
                yield f"{path}:{number}: {part} may not include {include[1]}"
        if part != "src/platform/" and SYSTEM_SPECIFIC.search(line):
            yield f"{path}:{number}: what is specific to a system belongs in src/platform/"
        if NUMBERED_OPERAND.search(line):
            yield f"{path}:{number}: give the operand its name from src/ir/operands.hpp"


def main() -> None:
    found = [each for path in sys.argv[1:] for each in breaches(path, Path(path).read_text())]
    if found:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
