"""A client that holds no S3 keys, and has the catalog sign each of its requests."""

import contextlib
import http.client
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from support.client import Client, Response

ASK = {"X-Iceberg-Access-Delegation": "remote-signing"}


@dataclass
class Signer:
    """For one table, from the reply to a load or a create."""

    catalog: Client  # rooted at /iceberg
    reply: dict

    @property
    def store(self):
        return self.reply["config"]["s3.endpoint"]

    @property
    def bucket(self):
        return urlsplit(self.reply["metadata"]["location"]).netloc

    @property
    def folder(self):
        return urlsplit(self.reply["metadata"]["location"]).path[1:]

    def key(self, name):
        return f"{self.folder}/{name}"

    def url(self, name):
        return f"{self.store}/{self.bucket}/{quote(self.key(name))}"

    def sign(self, method, uri, headers=None, body=None):
        lists = {name: [value] for name, value in (headers or {}).items()}
        request = {"region": "us-east-1", "method": method, "uri": uri, "headers": lists}
        endpoint = self.reply["config"]["signer.endpoint"]
        return self.catalog.post(f"/{endpoint}", request | {"body": body})

    def send(self, method, signed, body=None, headers=None):
        """Always connects to the store's own address, whatever host the request names."""
        url = urlsplit(signed["uri"])
        headers = (headers or {}) | {name: value for name, [value] in signed["headers"].items()}
        connection = http.client.HTTPConnection(urlsplit(self.store).netloc, timeout=30)
        with contextlib.closing(connection):
            connection.request(method, url.path + (url.query and f"?{url.query}"), body, headers)
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def run(self, method, uri, body=None, headers=None):
        """Signs, sends, and expects success."""
        signed = self.sign(method, uri, headers, body).expect(200)
        response = self.send(method, signed, body and body.encode())
        assert response.status < 300, response.body
        return response


def delete_body(*keys):
    return f"<Delete>{''.join(f'<Object><Key>{key}</Key></Object>' for key in keys)}</Delete>"
