"""Engines log in with a client id and secret over TLS."""

import time

import pytest

import support.duckdb
import support.spark
from cluster import execute
from support import tls
from support.server import temporary_server

LIFETIME = 3


@pytest.fixture(scope="module")
def secure():
    """The server, its URI, its certificate, and the secret of the role "etl"."""
    with temporary_server({"openhouse.access_token_lifetime": LIFETIME}) as server:
        certificate = tls.switch_on(server)
        server.psql("CREATE ROLE etl IN ROLE openhouse_admin")
        yield server, f"{tls.https_url(server)}/iceberg", certificate, server.create_token("etl")


def works_past_expiry(server, engine, create_namespace):
    create_namespace(f"{engine}_before")
    time.sleep(LIFETIME + 0.5)
    create_namespace(f"{engine}_after")
    actors = f"SELECT actor FROM oh_audit WHERE ident::text LIKE '{engine}%' AND status = 'SUCCESS'"
    assert server.psql(actors).split() == ["etl", "etl"]


def test_pyiceberg(secure, monkeypatch):
    from pyiceberg.catalog.rest import RestCatalog  # slow to import

    server, uri, certificate, secret = secure
    # These would win over the catalog's own setting.
    monkeypatch.delenv("REQUESTS_CA_BUNDLE", raising=False)
    monkeypatch.delenv("CURL_CA_BUNDLE", raising=False)
    catalog = RestCatalog(
        "oh", uri=uri, credential=f"etl:{secret}", ssl={"cabundle": str(certificate)}
    )
    works_past_expiry(server, "pyiceberg", catalog.create_namespace)


def test_duckdb(secure, tmp_path):
    server, uri, certificate, secret = secure
    with support.duckdb.start(tmp_path) as duckdb:
        duckdb.execute(f"SET ca_cert_file = '{certificate}'")
        # Given as options of ATTACH instead, these are used once and never for a renewal.
        duckdb.execute(f"""
            CREATE SECRET login (TYPE iceberg, CLIENT_ID 'etl', CLIENT_SECRET '{secret}',
                                 OAUTH2_SERVER_URI '{uri}/v1/oauth/tokens')""")
        options = {"ENDPOINT": uri, "TOKEN": None, "SECRET": "login"}
        support.duckdb.attach(duckdb, server, options=options)
        works_past_expiry(server, "duckdb", lambda name: duckdb.execute(f"CREATE SCHEMA oh.{name}"))


def test_spark(secure, spark, tmp_path):
    server, uri, certificate, secret = secure
    system = spark._jvm.System
    store = {"trustStore": str(tmp_path / "trust.p12"), "trustStorePassword": "changeit"}
    keytool = [f"{system.getProperty('java.home')}/bin/keytool", "-importcert", "-noprompt"]
    execute(
        [*keytool, "-file", certificate, "-keystore", store["trustStore"], "-storepass", "changeit"]
    )
    for key, value in store.items():
        system.setProperty(f"javax.net.ssl.{key}", value)
    # The default context has read the old trust store, if another test has used it.
    contexts = spark._jvm.javax.net.ssl.SSLContext
    old, fresh = contexts.getDefault(), contexts.getInstance("TLS")
    fresh.init(None, None, None)
    contexts.setDefault(fresh)
    try:
        properties = {"uri": uri, "token": None, "credential": f"etl:{secret}"}
        support.spark.attach(spark, server, "secure", properties)
        works_past_expiry(
            server, "spark", lambda name: spark.sql(f"CREATE NAMESPACE secure.{name}")
        )
    finally:
        contexts.setDefault(old)
        for key in store:
            system.clearProperty(f"javax.net.ssl.{key}")
