"""An optimizer for cooperative-matrix SPIR-V.

result = spirv_coopt.optimize(data, spec={0: 128}, target="nvidia")
"""

from . import _c_api
from ._optimize import TARGETS, ValidatorFlag, optimize
from ._programs import layer_path
from ._results import Counts, Error, Remark, Result, Site, Statistics

__version__: str = _c_api.version().decode()

__all__ = [
    "TARGETS",
    "Counts",
    "Error",
    "Remark",
    "Result",
    "Site",
    "Statistics",
    "ValidatorFlag",
    "layer_path",
    "optimize",
]
