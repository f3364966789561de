#!/usr/bin/env python3
"""Registers the namespaces, tables and views of an Iceberg REST catalog in another one.

No file is copied or changed, and the source is only read. Secrets come from the environment:
SOURCE_TOKEN or SOURCE_CREDENTIAL (client-id:secret), and OPENHOUSE_TOKEN for the target.
"""

from __future__ import annotations

import argparse
import http.client
import json
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

TIMEOUT_SECONDS = 120
RETRY_SECONDS = (0.5, 2, 8)
BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
LIST_VIEWS = "GET /v1/{prefix}/namespaces/{namespace}/views"
# How a server that does not list its routes turns down one that it lacks.
NO_SUCH_ROUTE = (400, 404, 405, 406, 501)
REGISTER_ROUTES = {"table": "register", "view": "register-view"}
OUTCOMES = ("imported", "present", "skipped", "failed")

Levels = tuple[str, ...]
Json = dict[str, Any]
Outcome = tuple[str, str]  # one of OUTCOMES, and the reason


class CatalogError(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def member(reply: object, name: str, kind: type) -> Any:
    value = reply.get(name) if isinstance(reply, dict) else None
    if not isinstance(value, kind):
        raise CatalogError(f'the reply has no valid "{name}"')
    return value


def explain(error: HTTPError) -> str:
    """The message in Iceberg's envelope or in OAuth's, or else the status line's."""
    try:
        body = json.load(error)
        cause = body["error"]
        return str(cause["message"] if isinstance(cause, dict) else cause)
    except (OSError, ValueError, LookupError, TypeError):
        return str(error.reason)


def send(request: Request) -> Json:
    pauses = iter(RETRY_SECONDS)
    while True:
        try:
            with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
                reply = json.load(response)
        except HTTPError as error:
            if error.code not in BUSY or (pause := next(pauses, None)) is None:
                message = f"{request.host} answered {error.code}: {explain(error)}"
                raise CatalogError(message, error.code) from error
            time.sleep(pause)
        except (OSError, http.client.HTTPException) as error:
            raise CatalogError(f"no answer from {request.host}: {error}") from error
        except ValueError as error:
            raise CatalogError(f"no JSON from {request.host}") from error
        else:
            if not isinstance(reply, dict):
                raise CatalogError(f"no JSON object from {request.host}")
            return reply


@dataclass(frozen=True)
class ClientCredentials:
    url: str
    credential: str
    scope: str

    def fetch_token(self) -> str:
        client_id, secret = self.credential.split(":", 1) if ":" in self.credential else ("", "")
        form = {"grant_type": "client_credentials", "scope": self.scope}
        form["client_secret"] = secret or self.credential
        if client_id:
            form["client_id"] = client_id
        return str(member(send(Request(self.url, urlencode(form).encode())), "access_token", str))


class Catalog:
    def __init__(
        self,
        uri: str,
        warehouse: str | None,
        token: str | None,
        credentials: ClientCredentials | None = None,
    ) -> None:
        self._credentials = credentials
        self._token = token or (credentials.fetch_token() if credentials else None)
        self._base = f"{uri}/v1"
        config = self.call("/config" + (f"?warehouse={quote(warehouse, '')}" if warehouse else ""))
        settings = member(config, "defaults", dict) | member(config, "overrides", dict)
        if prefix := settings.get("prefix"):
            self._base += f"/{quote(prefix, '/%:')}"
        self._separator = quote(settings.get("namespace-separator", "%1F"), "%")
        self._endpoints = config.get("endpoints")

    def call(self, path: str, body: Json | None = None) -> Json:
        """A GET, or with a body a POST. A token that has expired is replaced."""
        try:
            return send(self._request(path, body))
        except CatalogError as error:
            if error.status != HTTPStatus.UNAUTHORIZED or not self._credentials:
                raise
            self._token = self._credentials.fetch_token()
            return send(self._request(path, body))

    def path(self, namespace: Levels, *rest: str) -> str:
        return "/".join(["/namespaces", self._encode(namespace), *(quote(s, "") for s in rest)])

    def properties(self, namespace: Levels) -> Json:
        return self.call(self.path(namespace)).get("properties") or {}

    def metadata_location(self, kind: str, namespace: Levels, name: str) -> str:
        query = "?snapshots=refs" if kind == "table" else ""
        reply = self.call(self.path(namespace, f"{kind}s", name) + query)
        return str(member(reply, "metadata-location", str))

    def children(self, parent: Levels, page_size: int) -> list[Levels]:
        query = f"parent={self._encode(parent)}&" if parent else ""
        found = list(self._pages(f"/namespaces?{query}", "namespaces", page_size))
        if not all(isinstance(n, list) and all(isinstance(s, str) for s in n) for n in found):
            raise CatalogError('the reply has no valid "namespaces"')
        # A catalog without nested namespaces may ignore "parent".
        depth = len(parent)
        below = (n for n in map(tuple, found) if len(n) > depth and n[:depth] == parent)
        return sorted({levels[: depth + 1] for levels in below})

    def names(self, kind: str, namespace: Levels, page_size: int) -> list[str]:
        if kind == "view" and self._endpoints and LIST_VIEWS not in self._endpoints:
            return []
        found = self._pages(f"{self.path(namespace, f'{kind}s')}?", "identifiers", page_size)
        try:
            return sorted({member(identifier, "name", str) for identifier in found})
        except CatalogError as error:
            if kind == "view" and not self._endpoints and error.status in NO_SUCH_ROUTE:
                return []
            raise

    def _encode(self, namespace: Levels) -> str:
        return self._separator.join(quote(level, "") for level in namespace)

    def _pages(self, path: str, key: str, page_size: int) -> Iterator[Any]:
        token, seen = "", set()
        while token not in seen:
            seen.add(token)
            reply = self.call(f"{path}pageSize={page_size}&pageToken={quote(token, '')}")
            yield from member(reply, key, list) if reply.get(key) is not None else []
            if not reply.get("next-page-token"):
                return
            token = member(reply, "next-page-token", str)
        raise CatalogError("the list repeats a page")

    def _request(self, path: str, body: Json | None) -> Request:
        data = None if body is None else json.dumps(body).encode()
        request = Request(self._base + path, data, {"Content-Type": "application/json"})
        if self._token:
            # A redirect must not take the token to another host.
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        return request


class Importer:
    """Prints a line for each object, and goes on after one that fails."""

    def __init__(self, source: Catalog, target: Catalog, page_size: int) -> None:
        self.source = source
        self.target = target
        self.page_size = page_size
        self.counts: Counter[str] = Counter()

    def import_below(self, parent: Levels) -> None:
        for namespace in self._list("namespace", parent, self.source.children):
            self._attempt("namespace", namespace, partial(self._import_namespace, namespace))
            for kind in REGISTER_ROUTES:
                for name in self._list(kind, namespace, partial(self.source.names, kind)):
                    step = partial(self._import_relation, kind, namespace, name)
                    self._attempt(kind, (*namespace, name), step)
            self.import_below(namespace)

    def _import_namespace(self, namespace: Levels) -> Outcome:
        properties = self.source.properties(namespace)
        try:
            self.target.call("/namespaces", {"namespace": namespace, "properties": properties})
        except CatalogError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            if properties.items() <= self.target.properties(namespace).items():
                return "present", ""
            return "skipped", "it exists with other properties"
        return "imported", ""

    def _import_relation(self, kind: str, namespace: Levels, name: str) -> Outcome:
        location = self.source.metadata_location(kind, namespace, name)
        try:
            existing = self.target.metadata_location(kind, namespace, name)
        except CatalogError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            route = self.target.path(namespace, REGISTER_ROUTES[kind])
            self.target.call(route, {"name": name, "metadata-location": location})
            return "imported", ""
        if existing == location:
            return "present", ""
        return "skipped", f"it exists at {existing}, and the source is at {location}"

    def _list(self, kind: str, parent: Levels, fetch: Callable[..., list[Any]]) -> list[Any]:
        try:
            return fetch(parent, self.page_size)
        except CatalogError as error:
            self._report(kind, (*parent, "*"), "failed", f"cannot list them: {error}")
            return []

    def _attempt(self, kind: str, levels: Levels, step: Callable[[], Outcome]) -> None:
        try:
            self._report(kind, levels, *step())
        except (CatalogError, UnicodeError) as error:
            self._report(kind, levels, "failed", str(error))

    def _report(self, kind: str, levels: Levels, outcome: str, reason: str) -> None:
        self.counts[outcome] += 1
        name = ".".join(f'"{level}"' if "." in level else level for level in levels)
        print("\t".join(map(printable, [outcome, kind, name, reason])).rstrip("\t"), flush=True)


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def http_url(text: str) -> str:
    if not text.startswith(("http://", "https://")):
        raise argparse.ArgumentTypeError("must begin with http:// or https://")
    return text.rstrip("/")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=http_url, help="the URI that the source's clients use")
    parser.add_argument("target", type=http_url, help="such as http://127.0.0.1:8181/iceberg")
    parser.add_argument("--source-warehouse", metavar="NAME")
    parser.add_argument("--warehouse", metavar="NAME", help="the target's, if not the default one")
    parser.add_argument("--oauth-url", type=http_url, help="by default SOURCE/v1/oauth/tokens")
    parser.add_argument("--scope", default="catalog", help="OAuth's (default: %(default)s)")
    parser.add_argument("--page-size", type=int, default=1000, help="(default: %(default)s)")
    arguments = parser.parse_args()
    if arguments.page_size < 1:
        parser.error("--page-size must be positive")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    credentials = None
    if credential := os.environ.get("SOURCE_CREDENTIAL"):
        url = arguments.oauth_url or f"{arguments.source}/v1/oauth/tokens"
        credentials = ClientCredentials(url, credential, arguments.scope)
    source_token = os.environ.get("SOURCE_TOKEN")
    source = Catalog(arguments.source, arguments.source_warehouse, source_token, credentials)
    target = Catalog(arguments.target, arguments.warehouse, os.environ.get("OPENHOUSE_TOKEN"))

    importer = Importer(source, target, arguments.page_size)
    importer.import_below(())
    print(", ".join(f"{importer.counts[word]} {word}" for word in OUTCOMES), file=sys.stderr)
    return 1 if importer.counts["skipped"] or importer.counts["failed"] else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CatalogError as error:
        sys.exit(printable(str(error)))
