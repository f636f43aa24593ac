"""Reading and writing tables and matrices.

`delimited`, `workbooks`, `parquet` and `arrays` each read a kind of file. In text, `dialect` finds how cells are
separated and `body` parses them. In text and workbooks, `layout` and `footers` find the table among titles and notes.
`columns` then makes a `Table` of the cells, and `roles` says what each column is for.
"""

import os
import re
import zipfile
from dataclasses import replace

from svdlab.errors import InputError
from svdlab.formats.bundles import gunzipped
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.options import AUTOMATIC, KeepText, TableOptions
from svdlab.formats.tables.table import NamedMatrix, Table
from svdlab.formats.tables.writing import write_csv, write_table, write_xlsx
from svdlab.progress import Progress, silent
from svdlab.wording import listed, quoted

__all__ = [
    "AUTOMATIC",
    "FORMATS",
    "NamedMatrix",
    "Table",
    "TableOptions",
    "file_kind",
    "read_table",
    "sheet_names",
    "write_csv",
    "write_table",
    "write_xlsx",
]

FORMATS = "CSV, TSV, TXT, XLSX, XLS, ODS, Parquet, NPY, NPZ, MAT or Matrix Market."

_SIGNATURES = {
    b"\x93NUMPY": "npy",
    b"MATLAB 5.0": "mat",
    b"MATLAB 7.3": "mat",
    b"PAR1\x15": "parquet",
    b"\xd0\xcf\x11\xe0": "workbook",
}


def read_table(
    source: Source | str | os.PathLike[str],
    options: TableOptions = AUTOMATIC,
    *,
    keep_text: KeepText | None = None,
    allow_complex: bool = False,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> Table:
    """Read a table or a matrix of any supported kind.

    `keep_text` gets the column names and returns those to keep as they are written, as categorical columns.
    """
    (given := Source.of(source)).check(limits)
    source = gunzipped(given, limits)
    # Each reader is imported when it is needed, since their libraries take longer to load than a file to read.
    match kind := file_kind(source):
        case "text":
            from svdlab.formats.tables.delimited import read_delimited

            table = read_delimited(source, options, keep_text, limits, progress)
        case "workbook":
            from svdlab.formats.tables.workbooks import read_workbook

            table = read_workbook(source, options, keep_text, limits)
        case "parquet":
            from svdlab.formats.tables.parquet import read_parquet

            table = read_parquet(source, options, keep_text, limits)
        case _:
            from svdlab.formats.tables.arrays import read_array

            table = read_array(source, kind, options, limits)
    if table.is_complex and not allow_complex:
        raise InputError(f"{table.name} holds complex numbers, which only the Matrix page and its commands take.")
    how = replace(table.how, roles=(*table.how.roles, *options.roles))
    table = replace(table, how=how, limits=limits, source=given, options=options)
    result = table.transposed() if options.transpose else table
    if options.roles and not table.is_sparse:
        names = [table.frame.index.name, *table.frame.columns, *result.frame.columns]
        if unknown := {name for name, _ in options.roles}.difference(names):
            raise InputError(
                f"{table.name} has no column {quoted(min(unknown))}: choose from {listed(list(table.roles))}."
            )
    return result


def sheet_names(source: Source, *, limits: Limits = COMMAND_LIMITS) -> list[str]:
    """The sheets of a workbook, or the arrays of an NPZ or MAT file. Other files have none."""
    source.check(limits)
    source = gunzipped(source, limits) if source.suffix in (".xls", ".xlsx", ".ods", ".npz", ".mat") else source
    match kind := file_kind(source):
        case "workbook":
            from svdlab.formats.tables import workbooks

            return workbooks.sheet_names(source, limits)
        case "npz" | "mat":
            from svdlab.formats.tables.arrays import array_names

            return array_names(source, kind, limits)
    return []


def file_kind(source: Source) -> str:
    """text, workbook, parquet, npy, npz, mat or mtx: by the first bytes, since many an .xls is really text."""
    with source.open() as file:
        start = file.read(48)
        if start.startswith(b"PK\x03\x04"):
            with source.parsing("a workbook or NumPy arrays", "zip"), zipfile.ZipFile(file) as archive:
                members = archive.namelist()
            if any(member.endswith(".npy") for member in members):
                return "npz"
            if {"xl/workbook.xml", "content.xml"}.isdisjoint(members):
                raise InputError(f"{source.name} is no table that svdlab reads: unpack it, or save it as CSV or XLSX.")
            return "workbook"
    if source.kind and source.kind.family != "table":
        raise source.not_a("a table in CSV, XLSX or the like")
    text = start.lstrip(b"\xef\xbb\xbf \r\n").lower()
    if text.startswith((b"<html", b"<!doctype", b"<?xml", b"<table")):
        raise InputError(f"{source.name} is a document, not a table: save its table as CSV or XLSX.")
    if re.match(rb"%+ ?matrix ?market +matrix", text):
        return "mtx"
    by_name = "mat" if source.suffix == ".mat" and b"\0" in start else "text"  # version 4 has no signature
    return next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), by_name)
