"""A small HTTP client that sends what it is given and hides nothing of the answer."""

import contextlib
import http.client
import json
from dataclasses import dataclass, replace
from urllib.parse import quote, urlsplit


def segment(*levels):
    """A name, or a namespace's levels, as one segment of a path."""
    return quote("\x1f".join(levels), safe="")


@dataclass(frozen=True)
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)

    def expect(self, status=200):
        """Assert the status, and return the parsed body, if there is one."""
        assert self.status == status, f"{self.status}: {self.body[:2000]!r}"
        return self.json() if self.body else None


@dataclass(frozen=True)
class Client:
    """Each request has its own connection, so threads can share a client."""

    url: str
    token: str | None = None

    def with_token(self, token):
        return replace(self, token=token)

    def request(self, method, path, body=None, headers=None, timeout=120):
        """A body of bytes is sent as it is, any other as JSON. `path` is appended to the URL."""
        defaults = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        if body is not None:
            defaults["Content-Type"] = "application/json"
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
        url = urlsplit(self.url)
        connection = http.client.HTTPConnection(url.netloc, timeout=timeout)
        with contextlib.closing(connection):
            connection.request(method, url.path + path, body, defaults | (headers or {}))
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def head(self, path, **options):
        return self.request("HEAD", path, **options)

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options)

    def put(self, path, body=None, **options):
        return self.request("PUT", path, body, **options)

    def delete(self, path, **options):
        return self.request("DELETE", path, **options)
