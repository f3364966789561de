"""The README's examples work as printed."""

import re
import sys

from cluster import CHECKOUT, execute


def first_example(language):
    readme = (CHECKOUT / "README.md").read_text()
    return re.search(rf"```{language}\n(.*?)```", readme, re.DOTALL)[1]


def test_sql_and_then_python(start_server):
    server = start_server()
    printed = server.psql(first_example("sql"))
    assert "sales.orders|2|file://" in printed
    assert printed.endswith("CREATE|SUCCESS|\nUPDATE|SUCCESS|")

    variables = {"OPENHOUSE_URL": server.url, "OPENHOUSE_TOKEN": server.token}
    printed = execute([sys.executable, "-c", first_example("python")], variables)
    assert printed == "[{'id': 1, 'at': None, 'tags': ['gift']}]"
