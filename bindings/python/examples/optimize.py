"""Usage: python optimize.py IN.spv OUT.spv

Optimizes a module for NVIDIA's GPUs with its constant 0 fixed at 2, and explains each decision.
"""

import sys
from pathlib import Path

import spirv_coopt

if len(sys.argv) != 3:
    sys.exit(__doc__)
source, destination = map(Path, sys.argv[1:])

try:
    result = spirv_coopt.optimize(source.read_bytes(), spec={0: 2}, target="nvidia")
    destination.write_bytes(result.module)
except (spirv_coopt.Error, OSError) as error:
    sys.exit(f"error: {error}")

for remark in result.remarks:
    print(remark)
before, after = result.statistics.before, result.statistics.after
print(f"matrix loads in loops: {before.loop_matrix_loads} -> {after.loop_matrix_loads}")
