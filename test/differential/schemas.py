"""Random schemas, partition specs and sort orders, and changes to them."""

import copy
import itertools

from support.rest import column, struct

# Each type, with a default value for it.
TYPES = {
    "boolean": True,
    "int": 7,
    "long": 2**62,
    "float": 1.5,
    "double": 3.0,
    "decimal(9, 2)": "8.50",
    "date": "2024-02-29",
    "time": "23:59:59.5",
    "timestamp": "2024-12-31T23:59:59.5",
    "timestamptz": "2024-12-31T23:59:59.5+00:00",
    "string": 'größe "q"',
    "uuid": "123e4567-e89b-12d3-a456-426614174000",
    "fixed[2]": "000A",
    "binary": "0B",
}
V3_TYPES = ["timestamp_ns", "timestamptz_ns", "variant", "unknown", "geometry", "geography"]
PROMOTIONS = {"int": "long", "float": "double", "decimal(9, 2)": "decimal(18, 2)"}
TRANSFORMS = {
    "identity": ("boolean", "int", "long", "float", "double", "decimal", "date", "time", "string"),
    "bucket[8]": ("int", "long", "decimal", "date", "time", "string", "uuid", "fixed", "binary"),
    "truncate[3]": ("int", "long", "decimal", "string", "binary"),
    "year": ("date", "timestamp"),
    "month": ("date", "timestamp"),
    "day": ("date", "timestamp"),
    "hour": ("timestamp",),
}


def new_type(rng, ids, version, depth):
    kind = rng.choice(["struct", "list", "map"]) if depth < 3 and rng.random() < 0.2 else None
    if kind == "struct":
        return struct(*(new_field(rng, ids, version, depth + 1) for _ in range(rng.randint(1, 3))))
    if kind == "list":
        element = new_type(rng, ids, min(version, 2), depth + 1)
        required = rng.random() < 0.5
        return {
            "type": kind,
            "element-id": next(ids),
            "element": element,
            "element-required": required,
        }
    if kind == "map":
        value = new_type(rng, ids, min(version, 2), depth + 1)
        key = {"key-id": next(ids), "key": rng.choice(["string", "int"])}
        return {"type": kind, **key, "value-id": next(ids), "value": value, "value-required": False}
    return rng.choice(V3_TYPES if version >= 3 and rng.random() < 0.15 else list(TYPES))


def new_field(rng, ids, version, depth=0, may_require=True):
    number = next(ids)
    kind = new_type(rng, ids, version, depth)
    field = column(number, rng.choice(["c", "C", "é "]) + str(number), kind)
    field["required"] = may_require and kind != "unknown" and rng.random() < 0.3
    if rng.random() < 0.2:
        field["doc"] = f"about {number}"
    if isinstance(kind, str) and kind in TYPES and rng.random() < 0.2:
        field["write-default"] = TYPES[kind]
        if version >= 3:
            field["initial-default"] = TYPES[kind]
    return field


def new_schema(rng, version, first_id=1):
    ids = itertools.count(first_id)
    key = column(next(ids), "id", "long", required=True)
    schema = struct(key, *(new_field(rng, ids, version) for _ in range(rng.randint(1, 5))))
    if rng.random() < 0.3:
        schema["identifier-field-ids"] = [key["id"]]
    return schema | {"schema-id": rng.randint(0, 3)}


def structs(kind):
    """This struct, and those that can be reached from it through structs alone."""
    yield kind
    for field in kind["fields"]:
        if isinstance(field["type"], dict) and field["type"]["type"] == "struct":
            yield from structs(field["type"])


def leaves(schema):
    return [f for s in structs(schema) for f in s["fields"] if isinstance(f["type"], str)]


def evolved(rng, schema, last_id, version):
    """A copy with one change that the specification allows."""
    schema = copy.deepcopy(schema)
    fields = rng.choice(list(structs(schema)))["fields"]
    field = rng.choice(fields)
    promotable = [f for f in leaves(schema) if f["type"] in PROMOTIONS]
    match rng.choice(["add", "add", "drop", "rename", "promote", "move", "relax", "doc"]):
        case "drop" if len(fields) > 1 and field["name"] != "id":
            fields.remove(field)
        case "rename" if field["name"] != "id":
            field["name"] += "r"
        case "promote" if promotable:
            field = rng.choice(promotable)
            field["type"] = PROMOTIONS[field["type"]]
        case "move":
            rng.shuffle(fields)
        case "relax" if field["required"]:
            field["required"] = False
        case "doc":
            field["doc"] = f"doc {rng.randrange(100)}"
        case _:
            fields.append(new_field(rng, itertools.count(last_id + 1), version, may_require=False))
    return schema


def damaged(rng, schema, last_id):
    """A copy with a change that is invalid, or unsafe for existing data."""
    schema = copy.deepcopy(schema)
    fields = schema["fields"]
    number = last_id + 1
    extra = rng.choice(
        [
            column(number, fields[0]["name"], "int"),
            column(fields[0]["id"], "twin", "int"),
            column(number, "odd", rng.choice(["varchar", "decimal(39, 0)", "fixed[x]"])),
            column(number, "odd", "int", **{"write-default": "seven"}),
            column(number, f"new{number}", rng.choice(V3_TYPES)),
            column(number, f"new{number}", "int", **{"initial-default": 1}),
            column(number, f"new{number}", "int", required=True),
            {"id": number, "name": "odd", "type": "int"},
        ]
    )
    match rng.randrange(6):
        case 0:
            schema["identifier-field-ids"] = [rng.choice([number, fields[-1]["id"]])]
        case 1:
            fields[-1] = column(fields[-1]["id"], fields[-1]["name"], "string")
        case _:
            fields.append(extra)
    return schema


def terms(rng, schema):
    """Up to three transforms, each with a column of its own that suits it."""
    fields = leaves(schema)
    for field in rng.sample(fields, min(len(fields), rng.choice([0, 1, 1, 1, 2, 3]))):
        if suitable := [t for t, kinds in TRANSFORMS.items() if field["type"].startswith(kinds)]:
            yield {"source-id": field["id"], "transform": rng.choice(suitable)}


def new_spec(rng, schema, first_id=1000):
    fields = [
        term | {"field-id": number, "name": f"p{term['source-id']}_{term['transform'][:3]}"}
        for number, term in enumerate(terms(rng, schema), first_id)
    ]
    return {"spec-id": rng.randint(0, 3), "fields": fields}


def new_order(rng, schema):
    fields = [
        term
        | {"direction": rng.choice(["asc", "desc"])}
        | {"null-order": rng.choice(["nulls-first", "nulls-last"])}
        for term in terms(rng, schema)
    ]
    return {"order-id": rng.randint(1, 3) if fields else 0, "fields": fields}
