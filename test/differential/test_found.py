"""Cases that random commits have found, each with its right answer."""

import pytest

from differential.commits import update
from support.rest import column, struct

PREVIOUS_VERSIONS_MAX = "write.metadata.previous-versions-max"
TABLE = {"name": "t", "schema": struct(column(1, "id", "long"))}


def test_key_is_checked_even_if_its_id_is_taken(rest, namespace):
    tables = f"/namespaces/{namespace}/tables"
    rest.post(tables, TABLE | {"properties": {"format-version": "3"}}).expect()

    def add(secret):
        key = {"key-id": "k", "encrypted-key-metadata": secret}
        body = {"requirements": [], "updates": [update("add-encryption-key", encryption_key=key)]}
        return rest.post(f"{tables}/t", body)

    assert [add(secret).status for secret in ["AAAA", "?", "BBBB"]] == [200, 400, 200]
    (key,) = rest.get(f"{tables}/t").expect()["metadata"]["encryption-keys"]
    assert key["encrypted-key-metadata"] == "AAAA"


@pytest.mark.parametrize("staged", [False, True])
def test_create_checks_previous_versions_max(rest, namespace, staged):
    body = TABLE | {"stage-create": staged, "properties": {PREVIOUS_VERSIONS_MAX: "many"}}
    response = rest.post(f"/namespaces/{namespace}/tables", body)
    assert response.status == 400
    assert PREVIOUS_VERSIONS_MAX.encode() in response.body


def test_retired_sort_order_need_not_fit_the_schema(rest, namespace):
    tables = f"/namespaces/{namespace}/tables"
    field = {"source-id": 1, "transform": "hour", "direction": "asc", "null-order": "nulls-first"}
    order = {"order-id": 1, "fields": [field]}
    table = {"name": "t", "schema": struct(column(1, "at", "timestamp")), "write-order": order}
    rest.post(tables, table).expect()
    retype = [
        update("add-schema", schema=struct(column(1, "at", "string"))),
        update("set-current-schema", schema_id=-1),
    ]
    retire = [
        update("add-sort-order", sort_order={"order-id": 0, "fields": []}),
        update("set-default-sort-order", sort_order_id=-1),
    ]
    assert rest.post(f"{tables}/t", {"requirements": [], "updates": retype}).status == 400
    rest.post(f"{tables}/t", {"requirements": [], "updates": retype + retire}).expect()
    assert rest.get(f"{tables}/t").expect()["metadata"]["sort-orders"][0] == order
