"""HTTP byte by byte, for requests that a client library would not send."""

import http.client
import socket

from cluster import LOOPBACK
from support.client import Response

NAMESPACES = "/iceberg/v1/namespaces"


def head(server, method, target, *headers):
    """A request up to its body, with the server's token if one is given. A character is a byte."""
    credentials = [f"Authorization: Bearer {server.token}"] if server else []
    lines = [f"{method} {target} HTTP/1.1", "Host: test", *credentials, *headers, "", ""]
    return "\r\n".join(lines).encode("latin-1")


class RawConnection:
    def __init__(self, server):
        self.socket = socket.create_connection((LOOPBACK, server.settings["openhouse.port"]), 60)
        self.stream = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stream.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data)

    def response(self, method="GET"):
        line = self.stream.readline()
        assert line.startswith(b"HTTP/1.1 "), line
        headers = http.client.parse_headers(self.stream)
        length = 0 if method == "HEAD" else int(headers.get("Content-Length", 0))
        return Response(int(line.split()[1]), headers, self.stream.read(length))

    def rest(self):
        """All that comes until the server closes the connection."""
        return self.stream.read()


def exchange(server, request):
    with RawConnection(server) as connection:
        connection.send(request)
        return connection.response()
