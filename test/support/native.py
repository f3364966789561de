"""Checks for tests that speak OpenHouse's own API. The `native` fixture is rooted at /v1."""

import json
from dataclasses import dataclass

from support.client import Client
from support.rest import SCHEMA

CLUSTER = "local-cluster"
INITIAL_VERSION = "INITIAL_VERSION"

STATUS_NAMES = {
    400: ("BAD_REQUEST", "Bad Request"),
    403: ("FORBIDDEN", "Forbidden"),
    404: ("NOT_FOUND", "Not Found"),
    405: ("METHOD_NOT_ALLOWED", "Method Not Allowed"),
    409: ("CONFLICT", "Conflict"),
    422: ("UNPROCESSABLE_ENTITY", "Unprocessable Entity"),
    503: ("SERVICE_UNAVAILABLE", "Service Unavailable"),
}


def refused(response, status):
    """Assert OpenHouse's error envelope, and return its message."""
    body = response.expect(status)
    name, phrase = STATUS_NAMES[status]
    assert body == {
        "status": name,
        "error": phrase,
        "message": body["message"],
        "stacktrace": None,
        "cause": "Not Available",
    }
    return body["message"]


def violated(response):
    """The fields that a 400 finds fault with, in order."""
    return [part.split(" : ")[0] for part in refused(response, 400).split("; ") if " : " in part]


def representation(sql="SELECT 1", dialect="spark"):
    return {"type": "sql", "sql": sql, "dialect": dialect}


@dataclass(frozen=True)
class NativeViews:
    """The view routes of one database. Keyword arguments replace members of the body."""

    native: Client
    database: str

    def path(self, name=None):
        return f"/databases/{self.database}/views" + (f"/{name}" if name else "")

    def body(self, name, sql="SELECT 1", **members):
        return {
            "viewId": name,
            "databaseId": self.database,
            "clusterId": CLUSTER,
            "schema": json.dumps(SCHEMA),
            "representations": [representation(sql)],
            "sourceDialect": "spark",
        } | members

    def create(self, name, **members):
        return self.native.post(self.path(), self.body(name, **members))

    def put(self, name, base, **members):
        return self.native.put(self.path(name), self.body(name, baseViewVersion=base, **members))

    def get(self, name):
        return self.native.get(self.path(name))

    def delete(self, name):
        return self.native.delete(self.path(name))

    def page(self, query=""):
        return self.native.get(self.path() + query)
