"""Certificates, and a private server that serves TLS."""

import contextlib
import http.client
import ssl

from cluster import LOOPBACK, account, execute
from support.server import wait_for


def make_certificate(folder, name):
    """A self-signed certificate for loopback. Returns its file and its key's."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    names = ["-subj", f"/CN={name}", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
    execute([*request.split(), *names, "-out", certificate, "-keyout", key])
    key.chmod(0o600)
    return account().give(certificate), account().give(key)


def https_url(server):
    return server.url.replace("http:", "https:")


def connect(server, certificate):
    context = ssl.create_default_context(cafile=certificate)
    port = server.settings["openhouse.port"]
    return http.client.HTTPSConnection(LOOPBACK, port, context=context, timeout=30)


def serves(server, certificate):
    with contextlib.closing(connect(server, certificate)) as client, contextlib.suppress(OSError):
        client.request("GET", "/health")
        return client.getresponse().status == 200
    return False


def restart_with(server, certificate, key):
    """Does not wait for it to serve."""
    server.stop()
    server.settings |= {"openhouse.tls_cert_file": certificate, "openhouse.tls_key_file": key}
    server.start()


def switch_on(server):
    """Returns the certificate's file."""
    certificate, key = make_certificate(server.folder, "server")
    restart_with(server, certificate, key)
    wait_for(lambda: serves(server, certificate), "TLS")
    return certificate
