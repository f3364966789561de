"""Runs the pg_regress tests and the isolation specs, each in a database of its own."""

from __future__ import annotations

import argparse
import contextlib
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cluster import CHECKOUT, Cluster, ClusterError, pg_config, psql, scratch_folder

TEMPLATE = "contrib_regression_template"
DATABASE = "contrib_regression"
DIFF_LINES_SHOWN = 60

Environment = dict[str, str]


@dataclass(frozen=True)
class Suite:
    name: str
    driver: str
    inputs: Path
    pattern: str
    input_link: str  # the name under which the driver looks for the inputs
    expected: Path

    @property
    def output(self) -> Path:
        return CHECKOUT / "build" / self.name

    def tests(self) -> list[str]:
        return sorted(path.stem for path in self.inputs.glob(self.pattern))

    def prepare(self) -> None:
        shutil.rmtree(self.output, ignore_errors=True)
        self.output.mkdir(parents=True)
        (self.output / self.input_link).symlink_to(self.inputs)
        (self.output / "expected").symlink_to(self.expected)

    def run(self, test: str, env: Environment) -> str | None:
        """Run a test. If it fails, returns the differences, or else what the driver said."""
        command = [
            str(pg_config("pgxs").parent.parent / "test" / self.name / self.driver),
            "--use-existing",
            f"--bindir={pg_config('bindir')}",
            f"--dbname={DATABASE}",
            f"--inputdir={self.output}",
            f"--outputdir={self.output}",
            test,
        ]
        done = subprocess.run(
            command, env=env, cwd=CHECKOUT, capture_output=True, text=True, check=False
        )
        if done.returncode == 0:
            return None
        if not (self.expected / f"{test}.out").exists():
            return f"No expected output yet. Read results/{test}.out, then run with ACCEPT=1."
        diffs = self.output / "regression.diffs"
        report = diffs.read_text(errors="replace") if diffs.exists() else ""
        (self.output / f"{test}.diff").write_text(report)
        return report or done.stderr or done.stdout

    def accept(self, test: str) -> None:
        self.expected.mkdir(exist_ok=True)
        shutil.copy(self.output / "results" / f"{test}.out", self.expected)


SUITES = [
    Suite("regress", "pg_regress", CHECKOUT / "sql_tests", "*.sql", "sql", CHECKOUT / "expected"),
    Suite(
        "isolation",
        "pg_isolation_regress",
        CHECKOUT / "test/isolation/specs",
        "*.spec",
        "specs",
        CHECKOUT / "test/isolation/expected",
    ),
]


@contextlib.contextmanager
def private_server() -> Iterator[Environment]:
    """A cluster that does not preload the library, since SQL use must not need that."""
    with scratch_folder() as folder:
        cluster = Cluster(folder, {"fsync": "off", "max_prepared_transactions": 4})
        try:
            cluster.start()
            yield cluster.environment("postgres")
        finally:
            cluster.stop("immediate")
            (CHECKOUT / "build" / "regress.log").write_text(cluster.log_text())


def installed_server() -> contextlib.AbstractContextManager[Environment]:
    return contextlib.nullcontext({**os.environ, "PGDATABASE": "postgres"})


@contextlib.contextmanager
def database(env: Environment, name: str, options: str) -> Iterator[None]:
    drop = f"DROP DATABASE IF EXISTS {name} WITH (FORCE);"
    psql(env, f"{drop} CREATE DATABASE {name} {options}")
    try:
        yield
    finally:
        # After a crash, psql is turned away until recovery is over.
        while subprocess.call([pg_config("bindir") / "pg_isready", "-q"], env=env) == 1:
            time.sleep(0.1)
        psql(env, drop)


def run_alone(suite: Suite, test: str, env: Environment) -> str | None:
    with scratch_folder() as parent, database(env, DATABASE, f"TEMPLATE {TEMPLATE}"):
        # The server may run as another user. It can enter the parent, but nobody can list it.
        parent.chmod(0o711)
        folder = parent / secrets.token_hex(8)
        folder.mkdir()
        folder.chmod(0o777)
        psql(env, f"ALTER DATABASE {DATABASE} SET test.dir = :'dir'", dir=str(folder))
        return suite.run(test, {**env, "OH_TEST_DIR": str(folder)})


def run_all(tests: list[tuple[Suite, str]], env: Environment, accept: bool) -> int:
    """Returns the number of failures."""
    failures = 0
    with database(env, TEMPLATE, "TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'"):
        psql({**env, "PGDATABASE": TEMPLATE}, "CREATE EXTENSION openhouse")
        for suite, test in tests:
            report = run_alone(suite, test, env)
            if report is None:
                print(f"ok        {suite.name} {test}", flush=True)
            elif accept:
                suite.accept(test)
                print(f"accepted  {suite.name} {test}", flush=True)
            else:
                failures += 1
                print(f"FAILED    {suite.name} {test}: see {suite.output.relative_to(CHECKOUT)}/")
                print(*report.splitlines()[:DIFF_LINES_SHOWN], sep="\n", flush=True)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accept", action="store_true", help="make the results the expected ones")
    parser.add_argument("--installed", action="store_true", help="use the server that psql finds")
    parser.add_argument("names", nargs="*", help="the tests to run; by default, all")
    arguments = parser.parse_args()

    tests = [(suite, test) for suite in SUITES for test in suite.tests()]
    if unknown := set(arguments.names) - {test for _, test in tests}:
        parser.error(f"no such test: {' '.join(sorted(unknown))}")
    if arguments.names:
        tests = [(suite, test) for suite, test in tests if test in arguments.names]

    for suite in SUITES:
        suite.prepare()
    with installed_server() if arguments.installed else private_server() as env:
        failures = run_all(tests, env, arguments.accept)
    print(f"{len(tests) - failures} passed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ClusterError as error:
        sys.exit(str(error))
