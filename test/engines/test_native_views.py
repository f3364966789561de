"""Views go both ways between OpenHouse's own API and Spark, which speaks Iceberg REST."""

import json

import pytest

from support.native import NativeViews
from support.rest import column, stored, struct
from support.spark import run

ONE_COLUMN = json.dumps(struct(column(1, "id", "long")))


@pytest.fixture
def views(spark, native, namespace):
    run(spark, f"CREATE TABLE oh.{namespace}.t (id bigint)")
    run(spark, f"INSERT INTO oh.{namespace}.t VALUES (1), (2), (3)")
    return NativeViews(native, namespace)


def test_spark_queries_a_native_view(spark, views, namespace):
    members = {"schema": ONE_COLUMN, "defaultNamespace": [namespace]}
    view = views.create("v", sql="SELECT id FROM t WHERE id > 1", **members).expect(201)
    assert run(spark, f"SELECT id FROM oh.{namespace}.v") == [(2,), (3,)]

    query = f"SELECT id FROM {namespace}.t WHERE id < 2"
    views.put("v", view["viewVersion"], sql=query, schema=ONE_COLUMN).expect(200)
    assert run(spark, f"SELECT id FROM oh.{namespace}.v") == [(1,)]


def test_view_of_sparks_is_read_and_replaced_natively(spark, views, namespace):
    query = f"SELECT id FROM oh.{namespace}.t WHERE id = 2"
    run(spark, f"CREATE VIEW oh.{namespace}.v AS {query}")
    assert [item["viewId"] for item in views.page().expect(200)["pageResults"]["content"]] == ["v"]
    view = views.get("v").expect(200)
    (version,) = stored({"metadata-location": view["metadataLocation"]})["versions"]
    assert version["representations"] == [{"type": "sql", "sql": query, "dialect": "spark"}]

    views.put("v", view["viewVersion"], sql=f"{query} + 1", schema=ONE_COLUMN).expect(200)
    assert run(spark, f"SELECT * FROM oh.{namespace}.v") == [(3,)]
