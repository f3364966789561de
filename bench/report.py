"""The figures as Markdown tables and as an SVG chart."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

from generator import Result
from workloads import Workload


def number(value: float) -> str:
    """Three significant digits, which is already more than a second run would repeat."""
    return f"{float(f'{value:.3g}'):,g}" if value else ""


def verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in [heads, *rows]]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])


@dataclass(frozen=True)
class Comparison:
    workload: Workload
    ours: Result
    peer: Result | None = None

    @property
    def ratio(self) -> float:
        """How many times better we are, or 0 without a peer."""
        if not self.peer:
            return 0
        ratio: float = self._value(self.ours) / self._value(self.peer)
        return ratio if self.workload.figure == "rate" else 1 / ratio

    def _value(self, result: Result) -> float:
        return float(getattr(result, self.workload.figure))

    def _figure(self, result: Result) -> str:
        failed = f" ({result.failures:,} commits failed)" if result.failures else ""
        return number(self._value(result)) + failed

    def cells(self) -> list[str]:
        target = self.workload.target
        against = ["", "", ""]
        if self.peer:
            is_met = self.ratio >= target and not self.ours.failures
            against = [self._figure(self.peer), number(self.ratio), f"{target}, {verdict(is_met)}"]
        own = [number(self.ours.p99), number(self.ours.cpu)]
        return [self.workload.title, self._figure(self.ours), *against, *own]


def comparison_table(comparisons: Sequence[Comparison], peer: str) -> str:
    heads = ["Work", "openhouse", peer, "Times better", "Target", "Our p99, ms", "Our CPU, µs"]
    return table(heads, (comparison.cells() for comparison in comparisons))


@dataclass(frozen=True)
class Cost:
    """Milliseconds in a hard case, and in the plain case that it is held against."""

    title: str
    value: float
    base: float
    limit: float = 0
    cpu_ratio: float = 0

    @classmethod
    def of(cls, title: str, results: Sequence[Result], limit: float) -> Cost:
        hard, plain = results
        return cls(title, hard.p50, plain.p50, limit, hard.cpu / plain.cpu)

    def cells(self) -> list[str]:
        ratio = self.value / self.base
        limit = f"{self.limit}, {verdict(ratio <= self.limit)}" if self.limit else ""
        figures = map(number, [self.value, self.base, ratio])
        return [self.title, *figures, limit, number(self.cpu_ratio)]


def cost_table(costs: Sequence[Cost]) -> str:
    heads = ["Work", "ms", "Against, ms", "Ratio", "At most", "Ratio of our CPU"]
    return table(heads, (cost.cells() for cost in costs))


def chart(comparisons: Sequence[Comparison], peer: str) -> str:
    """A bar for each ratio. The scale is logarithmic, so a loss points left from 1."""
    rows = [comparison for comparison in comparisons if comparison.peer]
    values = [1.0, *(row.ratio for row in rows), *(row.workload.target for row in rows)]
    low, high = math.log(min(values)), math.log(max(*values, 2))
    bottom = 44 + 28 * len(rows)

    def x(value: float) -> float:
        return round(360 + 380 * (math.log(value) - low) / (high - low), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{bottom + 30}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="24" font-weight="bold">openhouse against {escape(peer)}: times better'
        " (logarithmic; a red mark is the target)</text>",
    ]
    for tick in [1, 2, 5, 10, 20, 50, 100, 200]:
        if math.log(tick) <= high:
            parts.append(f'<path d="M{x(tick)} 38V{bottom}" stroke="#ccc"/>')
            parts.append(f'<text x="{x(tick) - 4:.1f}" y="{bottom + 16}">{tick}</text>')
    for i, row in enumerate(rows):
        y, end, target = 56 + 28 * i, x(row.ratio), x(row.workload.target)
        parts += [
            f'<text x="350" y="{y + 4}" text-anchor="end">{escape(row.workload.title)}</text>',
            f'<path d="M{x(1)} {y}H{end}" stroke="#336791" stroke-width="18"/>',
            f'<path d="M{target} {y - 12}v24" stroke="#d1242f" stroke-width="2"/>',
            f'<text x="{max(end, target) + 6:.1f}" y="{y + 4}">{number(row.ratio)}×</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
