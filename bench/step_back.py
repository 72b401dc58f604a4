"""The check against stepping back: no figure may be worse than its committed value.

The committed figures are what the optimizer does today, known harm included. They are no goals.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from estimates import ToolError
from machine_code import Change

FOLDER = Path(__file__).resolve().parent / "committed"
# CubeCL 0.10 orders its output at random, which moves a ratio by up to this much.
NOISE = 0.01

Figures = dict[str, float]


def figures_of(changes: Sequence[Change]) -> Figures:
    """For each of them, less is better."""
    return {
        "instructions": round(Change.mean(changes, "instructions"), 3),
        "memory": round(Change.mean(changes, "memory"), 3),
        "worst instructions": round(max(each.ratio("instructions") for each in changes), 3),
        "added spills": sum(max(each.moved("spills"), 0) for each in changes),
        "harmed": sum(bool(each.harms()) for each in changes),
    }


def steps_back(now: Mapping[str, Figures], committed: Mapping[str, Figures]) -> list[str]:
    found = [f"{name}: was not measured" for name in committed if name not in now]
    for name, figures in now.items():
        if name not in committed:
            found.append(f"{name}: has no committed figures")
            continue
        found += [
            f"{name}: {figure} went from {committed[name][figure]} to {value}"
            for figure, value in figures.items()
            if value > committed[name][figure] + NOISE
        ]
    return found


def hold(name: str, groups: Mapping[str, Sequence[Change]], update: bool) -> None:
    """Raises ToolError on a step back, or else with `update` commits to the new figures."""
    if not groups or not all(groups.values()):
        raise ToolError(f"{name}: found nothing to measure")
    now = {title: figures_of(changes) for title, changes in groups.items()}
    path = FOLDER / f"{name}.json"
    if update:
        lines = [f" {json.dumps(title)}: {json.dumps(each)}" for title, each in now.items()]
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    elif found := steps_back(now, json.loads(path.read_text())):
        advice = "if that is meant, or the compiler has changed, commit to them with --update"
        raise ToolError("\n".join([f"these figures have stepped back; {advice}:", *found]))
