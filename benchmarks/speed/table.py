"""The rows of the Markdown table, and the aims that many of them share."""

from dataclasses import dataclass

from benchmarks.speed.processes import Cost

MEMORY_AIM_MEGABYTES = 300
AT_ONCE_SECONDS = 1  # The usual limit, in interface design, for a response that needs no sign of progress.

HEADER = "| Work | Time | Memory | Result | Aims | Missed |\n|---|--:|--:|---|---|---|"


@dataclass(frozen=True, slots=True)
class Row:
    """One measurement. `aims` says of each aim whether it was met, and `notes` are printed under the table."""

    work: str
    cost: Cost | None
    result: str
    aims: dict[str, bool]
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        time, memory = (duration(self.cost.seconds), f"{self.cost.megabytes:,.0f} MB") if self.cost else ("", "")
        missed = [aim for aim, is_met in self.aims.items() if not is_met]
        verdict = ", ".join(missed) or ("none" if self.aims else "")
        cells = (self.work, time, memory, self.result, ", ".join(self.aims), verdict)
        return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 0.1 else f"{seconds:.{2 if seconds < 10 else 1}f} s"


def memory_aim(cost: Cost) -> dict[str, bool]:
    return {f"{MEMORY_AIM_MEGABYTES} MB": cost.megabytes <= MEMORY_AIM_MEGABYTES}


def at_once_aim(cost: Cost) -> dict[str, bool]:
    return {f"{AT_ONCE_SECONDS} s": cost.seconds <= AT_ONCE_SECONDS}
