"""Stock engines, each started once and pointed at the shared server."""

import os

import pytest
from pyspark.sql import SparkSession

from cluster import LOOPBACK, WAREHOUSE
from support import maven

SPARK_RUNTIME = ("org.apache.iceberg", "iceberg-spark-runtime-4.1_2.13", "1.12.0")


@pytest.fixture(scope="session")
def spark(shared_server, tmp_path_factory):
    os.environ["SPARK_LOCAL_IP"] = LOOPBACK
    settings = {
        "spark.jars": str(maven.jar(*SPARK_RUNTIME)),
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.oh": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.oh.type": "rest",
        "spark.sql.catalog.oh.uri": f"{shared_server.url}/iceberg/",
        "spark.sql.catalog.oh.warehouse": WAREHOUSE,
        "spark.sql.catalog.oh.token": shared_server.token,
        # The rest only makes Spark small and quick.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("spark")),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
        yield session
