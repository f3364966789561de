"""Checks for tests that speak OpenHouse's own API. The `native` fixture is rooted at /v1."""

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
