"""Filters, plans, and tables whose data files exist only in manifests."""

from pyiceberg.conversions import to_bytes
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.typedef import Record


def where(term, kind, *value):
    key = "values" if kind in ("in", "not-in") else "value"
    return {"type": kind, "term": term} | ({key: value[0]} if value else {})


def pages(rest, path, request):
    """Every reply of a plan."""
    replies = [rest.post(f"{path}/plan", request).expect(200)]
    for reply in replies:
        for task in reply.get("plan-tasks", []):
            replies.append(rest.post(f"{path}/tasks", {"plan-task": task}).expect(200))
    return replies


def planned(rest, path, request):
    """From each data file to the set of its delete files, as paths with offsets."""
    files = {}
    for reply in pages(rest, path, request):
        deletes = [(d["file-path"], d.get("content-offset")) for d in reply.get("delete-files", [])]
        for task in reply["file-scan-tasks"]:
            name = task["data-file"]["file-path"]
            assert name not in files
            files[name] = {deletes[i] for i in task.get("delete-file-references", [])}
    return files


def append_files(table, files):
    """One commit, with one manifest. A file is a name, a partition and {column: (lower, upper)}."""
    fields = {field.name: field for field in table.schema().fields}
    location = table.location()
    with table.transaction() as transaction, transaction.update_snapshot().fast_append() as append:
        for name, partition, bounds in files:
            ranges = [(fields[column], ends) for column, ends in bounds.items()]
            lower, upper = (
                {field.field_id: to_bytes(field.field_type, ends[i]) for field, ends in ranges}
                for i in (0, 1)
            )
            file = DataFile.from_args(
                content=DataFileContent.DATA,
                file_path=f"{location}/data/{name}",
                file_format=FileFormat.PARQUET,
                partition=Record(*partition),
                record_count=1000,
                file_size_in_bytes=100_000,
                column_sizes=dict.fromkeys(lower, 10_000),
                value_counts=dict.fromkeys(lower, 1000),
                null_value_counts=dict.fromkeys(lower, 0),
                lower_bounds=lower,
                upper_bounds=upper,
            )
            file.spec_id = table.metadata.default_spec_id
            append.append_data_file(file)
