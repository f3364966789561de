"""Small tables with every kind of file, written once by Spark and PyIceberg. Tests only read them.

All have the same columns, in which `id` is unique and the others have nulls.
"""

import datetime
import decimal
import random
import uuid
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.transforms import IdentityTransform, MonthTransform

from cluster import WAREHOUSE
from support.spark import attach

NAMESPACE = "lake"
COLUMNS = pa.schema(
    {
        "id": pa.int64(),
        "n": pa.int32(),
        "s": pa.string(),
        "d": pa.float64(),
        "f": pa.float32(),
        "price": pa.decimal128(9, 2),
        "day": pa.date32(),
        "ts": pa.timestamp("us", "UTC"),
        "ntz": pa.timestamp("us"),
        "flag": pa.bool_(),
        "bin": pa.binary(),
        "pos": pa.struct({"x": pa.int32()}),
    }
)
BATCH_ROWS = 12
WORDS = ["", "a", "apple", "apricot", "banana", "über", "日本語", "a word of over 16 characters"]


def rows(batch):
    """Each batch has its own range of most columns, so that bounds tell files apart."""
    rng = random.Random(batch)
    start = datetime.datetime(1969, 12, 30) + datetime.timedelta(days=20 * batch)
    reals = [float("nan"), batch - 1.5, batch * 10.25, batch + 0.5]
    for number in range(batch * BATCH_ROWS, (batch + 1) * BATCH_ROWS):
        moment = start + datetime.timedelta(hours=rng.choice([0, 47, 49]), microseconds=number)
        row = {
            "n": batch * 10 - 15 + rng.randrange(12),
            "s": rng.choice(WORDS),
            "d": rng.choice(reals),
            "f": rng.choice(reals),
            "price": decimal.Decimal(batch * 500 - 700 + rng.randrange(600)).scaleb(-2),
            "day": moment.date(),
            "ts": moment.replace(tzinfo=datetime.UTC),
            "ntz": moment,
            "flag": rng.random() < 0.5,
            "bin": bytes([batch * 60 % 256, rng.randrange(256)]),
            "pos": {"x": number % 7},
        }
        yield {"id": number} | {k: None if rng.random() < 0.15 else v for k, v in row.items()}


def arrow_batch(batch):
    return pa.Table.from_pylist(list(rows(batch)), COLUMNS)


@dataclass
class LakeTable:
    spark: object
    server: object
    warehouse: str  # also the name of Spark's catalog
    name: str
    properties: dict  # what a client needs to reach the files

    @property
    def ident(self):
        return f"/wh/{self.warehouse}/{NAMESPACE}.{self.name}"

    @property
    def spark_name(self):
        return f"{self.warehouse}.{NAMESPACE}.{self.name}"

    def catalog(self, **properties):
        return self.server.catalog(warehouse=self.warehouse, **self.properties | properties)

    def load(self, **properties):
        """As PyIceberg's table."""
        return self.catalog(**properties).load_table((NAMESPACE, self.name))

    def load_java(self):
        util = self.spark._jvm.org.apache.iceberg.spark.Spark3Util
        return util.loadIcebergTable(self.spark._jsparkSession, self.spark_name)

    def sql(self, *statements):
        for statement in statements:
            self.spark.sql(statement.replace("$t", self.spark_name))

    def alter(self, *changes):
        self.sql(*(f"ALTER TABLE $t {change}" for change in changes))

    def create(self, version, partition_by=""):
        self.sql(
            f"CREATE TABLE $t USING iceberg PARTITIONED BY ({partition_by}) TBLPROPERTIES "
            f"('format-version' = '{version}', 'write.delete.mode' = 'merge-on-read') "
            "AS TABLE lake_batch_0".replace("PARTITIONED BY ()", "")
        )

    def insert(self, batch):
        self.sql(f"INSERT INTO $t TABLE lake_batch_{batch}")

    def delete_equal(self, ids, partition=None):
        """Spark never writes equality deletes, so they are committed through Iceberg's Java API."""
        table, java = self.load(), self.load_java()
        path = f"{table.location()}/data/{uuid.uuid4()}-deletes.parquet"
        schema = pa.schema([pa.field("id", pa.int64(), metadata={"PARQUET:field_id": "1"})])
        with table.io.new_output(path).create() as out:
            pq.write_table(pa.table([ids], schema=schema), out)
        field_ids = self.spark.sparkContext._gateway.new_array(self.spark._jvm.int, 1)
        field_ids[0] = 1
        file = self.spark._jvm.org.apache.iceberg.FileMetadata.deleteFileBuilder(java.spec())
        file.ofEqualityDeletes(field_ids).withPath(path).withRecordCount(len(ids))
        file.withFileSizeInBytes(len(table.io.new_input(path)))
        if partition:
            file.withPartitionPath(partition)
        java.newRowDelta().addDeletes(file.build()).commit()
        self.sql("REFRESH TABLE $t")


def write_v1(table):
    """A dropped partition field stays, as void."""
    table.create(1, "days(ts), flag")
    table.alter("DROP PARTITION FIELD flag", "ADD PARTITION FIELD truncate(2, s)")
    table.insert(1)


def write_evolved(table):
    """Four specs, promoted columns, a tag `first` and a branch `side`."""
    table.create(2, "truncate(10, n), f")
    table.alter("CREATE TAG first", "ALTER COLUMN n TYPE bigint", "ALTER COLUMN f TYPE double")
    table.alter("REPLACE PARTITION FIELD f WITH hours(ntz)")
    table.insert(1)
    table.alter("REPLACE PARTITION FIELD truncate(10, n) WITH bucket(3, s)", "CREATE BRANCH side")
    table.insert(2)
    table.alter("REPLACE PARTITION FIELD hours(ntz) WITH truncate(200, price)")
    table.insert(3)
    table.sql("INSERT INTO $t.branch_side TABLE lake_batch_4")


def write_identities(table):
    table.create(2, "day, ts, ntz, price, bin, d, pos.x")


def write_positions(table, version=2):
    table.create(version, "flag, years(day)")
    table.insert(1)
    table.sql("DELETE FROM $t WHERE id % 5 = 0", "DELETE FROM $t WHERE id IN (1, 13)")
    table.insert(2)


def write_vectors(table):
    write_positions(table, version=3)


def write_equalities(table):
    """One delete for the whole table and one for a partition. Both name later rows, which stay."""
    table.create(2)
    table.delete_equal([2, 3, 14])
    table.alter("ADD PARTITION FIELD flag")
    table.insert(1)
    table.delete_equal([4, *range(15, 30)], "flag=true")
    table.insert(2)


def write_pyiceberg(table):
    """The delete rewrites files, which leaves deleted entries in manifests."""
    written = table.catalog().create_table((NAMESPACE, table.name), COLUMNS)
    written.append(arrow_batch(0))
    written.update_spec().add_field("flag", IdentityTransform()).commit()
    written.append(arrow_batch(1))
    written.update_spec().add_field("ts", MonthTransform()).commit()
    written.append(arrow_batch(2))
    written.delete("id = 13")


WRITERS = {
    "v1": write_v1,
    "evolved": write_evolved,
    "identities": write_identities,
    "positions": write_positions,
    "equalities": write_equalities,
    "vectors": write_vectors,
    "pyiceberg": write_pyiceberg,
    "s3_equalities": write_equalities,
    "s3_vectors": write_vectors,
    "s3_pyiceberg": write_pyiceberg,
}
NAMES = list(WRITERS)


class Lake(dict):
    """A LakeTable for each of NAMES, written when it is first asked for."""

    def __init__(self, spark, server, minio):
        self.spark, self.server, self.bucket = spark, server, minio.new_bucket()
        with server.connect() as db:
            self.bucket.create_warehouse(db)
            for warehouse in (WAREHOUSE, self.bucket.name):
                db.execute("SELECT oh_create_namespace(%s)", [f"/wh/{warehouse}/{NAMESPACE}"])
        s3 = {"warehouse": self.bucket.name, "io-impl": "org.apache.iceberg.aws.s3.S3FileIO"}
        attach(spark, server, self.bucket.name, s3 | self.bucket.options)
        schema = (
            "id long, n int, s string, d double, f float, price decimal(9, 2), day date, "
            "ts timestamp, ntz timestamp_ntz, flag boolean, bin binary, pos struct<x: int>"
        )
        for batch in range(5):
            frame = spark.createDataFrame(arrow_batch(batch), schema)
            frame.createOrReplaceTempView(f"lake_batch_{batch}")

    def __missing__(self, name):
        on_s3 = name.startswith("s3_")
        warehouse, properties = (
            (self.bucket.name, self.bucket.options) if on_s3 else (WAREHOUSE, {})
        )
        table = LakeTable(self.spark, self.server, warehouse, name, properties)
        WRITERS[name](table)
        self[name] = table
        return table
