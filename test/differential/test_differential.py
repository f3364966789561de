"""Sends the same random commits to us and to the reference server, and compares the answers."""

import json
import os
import random
from collections import Counter

import pytest

from differential.commits import UUID
from differential.deliberate import cause_of_difference, sent
from differential.outcomes import Relation, differences
from differential.tables import ID_REQUIREMENTS, TableCommits
from differential.views import ViewCommits
from support.reference import reference_server

COMMITS = int(os.environ.get("DIFFERENTIAL_COMMITS", "600"))
SEED = os.environ.get("DIFFERENTIAL_SEED", "1")
COMMITS_PER_RELATION = 80

COMMON_ACTIONS = [
    "assign-uuid",
    "upgrade-format-version",
    "add-schema",
    "set-location",
    "set-properties",
    "remove-properties",
]
TABLE_COVERAGE = [
    *COMMON_ACTIONS,
    *[
        "set-current-schema",
        "remove-schemas",
        "add-spec",
        "set-default-spec",
        "remove-partition-specs",
        "add-sort-order",
        "set-default-sort-order",
        "add-snapshot",
        "remove-snapshots",
        "set-snapshot-ref",
        "remove-snapshot-ref",
        "set-statistics",
        "remove-statistics",
        "set-partition-statistics",
        "remove-partition-statistics",
        "add-encryption-key",
        "remove-encryption-key",
        "assert-create",
        "assert-table-uuid",
        "assert-ref-snapshot-id",
        "v1",
        "v2",
        "v3",
    ],
    *(f"assert-{key}" for key in ID_REQUIREMENTS),
]
VIEW_COVERAGE = [
    *COMMON_ACTIONS,
    "add-view-version",
    "set-current-view-version",
    "assert-view-uuid",
]


class Comparison:
    def __init__(self):
        self.tally = Counter()
        self.covered = Counter()
        self.longest_history = 0
        self.unexplained = []

    def run(self, commits, pair):
        """The life of one relation. It ends early if the two copies are no longer alike."""
        body = commits.create()
        state = self.compare(None, body, *(side.create(body) for side in pair))
        if state and body.get("stage-create"):
            body = commits.finish_create(state.metadata)
            state = self.compare(None, body, *(side.commit(body) for side in pair))
        for _ in range(COMMITS_PER_RELATION):
            if not state:
                return
            body = commits.commit(state.metadata)
            state = self.compare(state, body, *(side.commit(body) for side in pair))
        if state:
            assert pair[0].load() == state

    def compare(self, before, body, ours, theirs):
        """Returns our last accepted outcome, or None if there is no common state to go on from."""
        self.tally["requests"] += 1
        found = list(differences(ours.comparable(), theirs.comparable()))
        if not found:
            self.tally["accepted" if ours.accepted else f"refused with {ours.status}"] += 1
            if ours.accepted:
                self.note_coverage(body, ours.metadata)
            return ours if ours.accepted else before

        cause = cause_of_difference(before, body, ours, theirs)
        self.tally[f"differs: {cause}"] += 1
        if cause is None:
            answers = [f"{side.status} {side.message[:200]}" for side in (ours, theirs)]
            summary = found[:3] if ours.accepted and theirs.accepted else answers
            self.unexplained.append(f"{summary} after {json.dumps(body)}")
        # The reference server stores a new UUID, and only then fails.
        new_uuid = any(item.get("uuid") != UUID for item in sent(body, "assign-uuid"))
        return None if ours.accepted or theirs.accepted or new_uuid else before

    def note_coverage(self, body, metadata):
        self.covered.update(item["action"] for item in body.get("updates", []))
        self.covered.update(item["type"] for item in body.get("requirements", []))
        self.covered[f"v{metadata['format-version']}"] += 1
        history = metadata.get("snapshots") or metadata.get("versions", [])
        self.longest_history = max(self.longest_history, len(history))


@pytest.fixture(scope="module")
def reference():
    with reference_server() as started:
        yield started


@pytest.mark.timeout(600 + COMMITS)
@pytest.mark.parametrize(
    ("kind", "share", "coverage"),
    [(TableCommits, 0.8, TABLE_COVERAGE), (ViewCommits, 0.2, VIEW_COVERAGE)],
    ids=["tables", "views"],
)
def test_same_as_reference(rest, db, namespace, reference, capsys, kind, share, coverage):
    reference.rest.post("/namespaces", {"namespace": [namespace]}).expect()
    (root,) = db.execute("SELECT location FROM oh_warehouses WHERE is_default").fetchone()
    servers = [(rest, f"{root}/{namespace}"), (reference.rest, f"file:{reference.warehouse}")]
    collection = f"/namespaces/{namespace}/{kind.COLLECTION}"

    comparison = Comparison()
    tally = comparison.tally
    while tally["requests"] < COMMITS * share:
        name = f"{kind.COLLECTION}_{tally['requests']}"
        pair = [Relation(*side, collection, name) for side in servers]
        comparison.run(kind(random.Random(f"{SEED} {name}")), pair)

    with capsys.disabled():
        print(f"\n{kind.COLLECTION}, seed {SEED}: {dict(sorted(tally.items()))}")
    if comparison.unexplained:
        pytest.fail("\n".join(comparison.unexplained), pytrace=False)
    assert 0.6 < tally["accepted"] / tally["requests"] < 0.95
    assert comparison.longest_history >= 10
    assert [name for name in coverage if not comparison.covered[name]] == []
