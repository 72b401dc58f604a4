"""Where the buffer loads stand in the listing of a kernel that stages tiles and multiplies them."""

import re
from dataclasses import dataclass

MULTIPLY_ADD = re.compile(r"\b(v_wmma|hmma|imma)")
LOAD = re.compile(r"\b(buffer_load|global_load|ld\.global)")
BARRIER = re.compile(r"\b(s_barrier|bar\.sync)")
RADV_WAIT = re.compile(r"vmcnt\(|s_wait_loadcnt")


@dataclass(frozen=True)
class LoadOrder:
    ahead: int  # Loads between the first multiply-add and the barrier before it.
    overlapped: int  # Multiply-adds that are issued before anything waits for the last of those.


def waits_for(load: str, line: str) -> bool:
    """RADV counts its loads. NVK gives each a scoreboard, which a later mask names."""
    scoreboard = re.search(r"\bwr:(\d)", load)
    if not scoreboard:
        return bool(RADV_WAIT.search(line))
    mask = re.search(r"\bwt=([01]+)", line)
    return bool(mask and int(mask[1], 2) >> int(scoreboard[1]) & 1)


def order_of(listing: str) -> LoadOrder:
    lines = listing.splitlines()

    def places(pattern: re.Pattern[str]) -> list[int]:
        return [at for at, line in enumerate(lines) if pattern.search(line)]

    products = places(MULTIPLY_ADD)
    barrier = max(at for at in places(BARRIER) if at < products[0])
    loads = [at for at in places(LOAD) if barrier < at < products[0]]
    if not loads:
        return LoadOrder(0, 0)
    later = range(loads[-1] + 1, len(lines))
    wait = next((at for at in later if waits_for(lines[loads[-1]], lines[at])), len(lines))
    return LoadOrder(len(loads), sum(at < wait for at in products))
