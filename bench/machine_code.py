"""What optimizing did to a kernel's machine code, from two variants of `stats --json`."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

Figures = dict[str, Any]


@dataclass(frozen=True)
class Change:
    before: Figures
    after: Figures

    SUMMARY: ClassVar = [
        "Kernels",
        "Same code",
        "Instructions",
        "Memory instructions",
        "Occupancy falls / rises",
        "Harmed",
    ]

    def __post_init__(self) -> None:
        if None in (self.before["main_loop"], self.after["main_loop"]):
            raise ValueError("its machine code has no multiply-add to count by")

    def per_multiply_add(self, figure: str) -> tuple[float, float]:
        """In the main loop. If a loop has gone, only the largest of each stands for the same."""
        sides = [self.before["main_loop"], self.after["main_loop"]]
        if len({len(side["loops"]) for side in sides}) > 1 and all(s["loops"] for s in sides):
            sides = [max(side["loops"], key=lambda loop: loop["multiply_adds"]) for side in sides]
        names = ["shared_memory", "global_memory"] if figure == "memory" else [figure]
        before, after = (sum(side["per_multiply_add"][name] for name in names) for side in sides)
        return before, after

    def ratio(self, figure: str) -> float:
        before, after = self.per_multiply_add(figure)
        return round(after / before, 6) if before else float("inf") if after else 1

    def moved(self, figure: str) -> float:
        return float(self.after[figure] - self.before[figure])

    def harms(self) -> list[str]:
        is_excused = self.ratio("memory") <= 0.9
        rules = {
            "a new spill": self.moved("spills") > 0,
            "an added barrier": self.ratio("barriers") > 1,
            "an added memory instruction": self.ratio("memory") > 1,
            "5% more instructions": self.ratio("instructions") >= 1.05,
            "2% more instructions": self.ratio("instructions") >= 1.02 and not is_excused,
            "lower occupancy": self.moved("occupancy") < 0 and not is_excused,
        }
        return [rule for rule, is_broken in rules.items() if is_broken]

    def describe(self) -> str:
        ratios = f"instructions {self.ratio('instructions'):.3f}, memory {self.ratio('memory'):.3f}"
        return ratios + "".join(
            f", {name} {self.before[name]:.0f} → {self.after[name]:.0f}"
            for name in ("spills", "occupancy")
            if self.moved(name)
        )

    @staticmethod
    def mean(changes: Sequence["Change"], figure: str) -> float:
        return statistics.geometric_mean(max(change.ratio(figure), 0.01) for change in changes)

    @staticmethod
    def summarize(changes: Sequence["Change"]) -> list[str]:
        """A cell for each of SUMMARY."""

        def spread(figure: str) -> str:
            ratios = [change.ratio(figure) for change in changes]
            ends = dict.fromkeys(f"{ratio:.2f}" for ratio in (min(ratios), max(ratios)))
            return " to ".join(ends)

        steps = [change.moved("occupancy") for change in changes]
        return [
            str(len(changes)),
            str(sum(change.before["driver"] == change.after["driver"] for change in changes)),
            spread("instructions"),
            spread("memory"),
            f"{sum(step < 0 for step in steps)} / {sum(step > 0 for step in steps)}",
            str(sum(bool(change.harms()) for change in changes)),
        ]
