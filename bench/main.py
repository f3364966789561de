"""The benchmark behind `make bench`. See docs/performance.md."""

from __future__ import annotations

import argparse
import sys

import report
from rounds import Rounds
from servers import start_ours
from workloads import WORKLOADS

parser = argparse.ArgumentParser()
parser.add_argument("--only", default="")
parser.add_argument("--peer")
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--duration", type=float, default=1.5)
options = parser.parse_args()
rounds = Rounds(options.rounds, options.duration)
names = options.only.replace(",", " ").split()
with start_ours() as ours:
    catalog = ours.catalog()
    rows = []
    for workload in WORKLOADS:
        if (not names or workload.name in names) and (one := workload.prepare(catalog)):
            rows.append(report.Comparison(workload, *rounds.measure([one])))
    print(report.comparison_table(rows, "Peer"))
    print("Rows:", *(workload.name for workload in WORKLOADS), file=sys.stderr)
