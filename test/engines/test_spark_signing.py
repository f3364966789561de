"""Spark, holding only a catalog token, reaches S3 through remote signing."""

import pytest
from py4j.protocol import Py4JJavaError

from support.spark import attach_s3, run

ASK = {"header.X-Iceberg-Access-Delegation": "remote-signing"}


def attach_as(spark, server, db, bucket, name, grant, properties):
    """Returns the catalog's name, which is also the role's."""
    role = f"{bucket.name}_{name}"
    db.execute(f"CREATE ROLE {role}")
    db.execute("SELECT oh_grant(%s, %s, %s)", [grant, f"/wh/{bucket.name}/sales", role])
    token = server.create_token(role)
    attach_s3(spark, server, role, bucket.name, token, bucket.minio.url, properties)
    return role


@pytest.mark.parametrize(
    ("options", "properties"),
    [({"s3.sts-enabled": True}, ASK), ({"s3.remote-signing-enabled": True}, {})],
    ids=["client asks", "warehouse says"],
)
def test_write_and_read(spark, server, db, minio, options, properties):
    """Each case has its own warehouse, bucket and keys."""
    bucket = minio.new_bucket().create_warehouse(db, options)
    db.execute("SELECT oh_create_namespace(%s)", [f"/wh/{bucket.name}/sales"])
    writer = attach_as(spark, server, db, bucket, "writer", "OWNER", properties)
    reader = attach_as(spark, server, db, bucket, "reader", "TABLE_VIEWER", properties)

    run(spark, f"CREATE TABLE {writer}.sales.t PARTITIONED BY (p) AS SELECT 1 id, 'a b+/ü' p")
    run(spark, f"INSERT INTO {writer}.sales.t VALUES (2, 'c')")
    assert run(spark, f"TABLE {reader}.sales.t") == [(1, "a b+/ü"), (2, "c")]
    with pytest.raises(Py4JJavaError, match="cannot sign a write"):
        run(spark, f"INSERT INTO {reader}.sales.t VALUES (3, 'd')")

    run(spark, f"DELETE FROM {writer}.sales.t WHERE p = 'c'")
    if "s3.sts-enabled" in options:  # which a bulk delete needs
        run(spark, f"CALL {writer}.system.expire_snapshots('sales.t', TIMESTAMP '2999-01-01', 1)")
        assert len([key for key in bucket.list() if key.endswith(".parquet")]) == 1
    assert run(spark, f"SELECT id FROM {writer}.sales.t") == [(1,)]
