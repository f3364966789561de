"""Apache Iceberg's REST Compatibility Kit. Each suite runs once, and each of its cases is a test.

cases.txt names them all, and marks those that the kit skips whatever the server does.
"""

import json
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import java
from support.server import temporary_server

SETTINGS = {
    "rck.local": "false",
    "rck.requires-namespace-create": "true",
    "rck.supports-serverside-retry": "true",
    "rck.supports-names-with-dot": "true",
    "rck.overrides-requested-location": "false",
}
WAREHOUSE = "kit"


def read_cases():
    """As {suite: {case: whether the kit skips it}}."""
    suites = {}
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
        suite, case, *mark = line.split()
        suites.setdefault(suite, {})[case] = mark == ["skipped"]
    return suites


CASES = read_cases()
SELECTORS = {
    "tables": ["--select-class=org.apache.iceberg.rest.RESTCompatibilityKitCatalogTests"],
    "views": ["--select-class=org.apache.iceberg.rest.RESTCompatibilityKitViewCatalogTests"],
    "names": [f"--select-method=NestedAndSlashTests#{case}" for case in CASES["names"]],
}


def create_warehouse(server, temporary):
    """The kit asks for locations in /tmp, and in its own temporary folders."""
    options = {"allowed-locations": ["file:/tmp", f"file:{temporary}"]}
    server.psql(
        "SELECT oh_create_warehouse(:'name', :'root', :'options')",
        name=WAREHOUSE,
        root=f"file://{server.folder / WAREHOUSE}",
        options=json.dumps(options),
    )


def create_caller(server):
    """Makes the ordinary role that the kit runs as, and returns its token."""
    server.psql("CREATE ROLE kit")
    server.psql("SELECT oh_grant('OWNER', :'ident', 'kit')", ident=f"/wh/{WAREHOUSE}")
    return server.create_token("kit")


def run_suite(suite, server, token, temporary):
    """Returns {case: its element in JUnit's report}."""
    reports = server.folder / "reports"
    settings = SETTINGS | {"java.io.tmpdir": temporary}
    command = java.command(
        "org.junit.platform.console.ConsoleLauncher",
        *["execute", "--details=none", f"--reports-dir={reports}", *SELECTORS[suite]],
        options=[*java.QUICK, *(f"-D{name}={value}" for name, value in settings.items())],
    )
    # The kit takes every CATALOG_ variable as a property of its client.
    env = {name: value for name, value in os.environ.items() if not name.startswith("CATALOG_")}
    env |= {
        "CATALOG_URI": f"{server.url}/iceberg",
        "CATALOG_WAREHOUSE": WAREHOUSE,
        "CATALOG_TOKEN": token,
    }
    subprocess.run(command, env=env, cwd=temporary, check=False)
    report = ElementTree.parse(reports / "TEST-junit-jupiter.xml")
    return {
        case.get("name").replace("()", "").replace(" ", ""): case
        for case in report.iter("testcase")
    }


@pytest.fixture(scope="module")
def results(request):
    """A suite's results. It has a server to itself, since it fails on what another leaves."""
    with temporary_server() as server:
        temporary = server.folder / "temporary"
        temporary.mkdir()
        create_warehouse(server, temporary)
        return run_suite(request.param, server, create_caller(server), temporary)


def problems(element):
    """The failure, without the frames of its stack that are not Iceberg's."""
    text = "\n".join(child.text or "" for child in element if child.tag in ("failure", "error"))
    lines = text.splitlines()
    return "\n".join(line for line in lines if not line.startswith("\tat ") or "iceberg" in line)


@pytest.mark.parametrize(
    "results, suite, case",
    [pytest.param(s, s, case, id=f"{s}-{case}") for s, cases in CASES.items() for case in cases],
    indirect=["results"],
    scope="module",
)
def test_kit(results, suite, case):
    assert results.keys() == CASES[suite].keys(), "cases.txt is not the kit's list"
    element = results[case]
    if element.find("failure") is not None or element.find("error") is not None:
        pytest.fail(problems(element), pytrace=False)
    skipped = element.find("skipped") is not None
    assert skipped == CASES[suite][case]
    if skipped:
        pytest.skip("the kit skips it on every server")
