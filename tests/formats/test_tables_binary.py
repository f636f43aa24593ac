import io
import zipfile

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import xlsxwriter
from scipy import sparse

from svdlab.core.arrays import dense
from svdlab.errors import InputError, LimitError
from svdlab.formats.source import Source
from svdlab.formats.tables import TableOptions, read_table, sheet_names, write_csv, write_table
from svdlab.ui.budget import APP_LIMITS

VALUES = np.array([[1.5, 0], [0, -2], [3, 4]])
FRAME = pd.DataFrame(VALUES, ["x", "y", "z"], ["长度", "b"])
MARKET = "%%MatrixMarket matrix coordinate"


def saved(write, name="file"):
    file = io.BytesIO()
    write(file)
    return Source(name, file.getvalue())


def mat_73(file, as_sparse=False):
    with h5py.File(file, "w", userblock_size=512) as hdf:
        if as_sparse:
            matrix, node = sparse.csc_array(VALUES), hdf.create_group("A")
            node.update(data=matrix.data, ir=matrix.indices.astype("u8"), jc=matrix.indptr.astype("u8"))
            node.attrs["MATLAB_sparse"] = np.uint64(3)
        else:
            node = hdf.create_dataset("A", data=VALUES.T)
        node.attrs["MATLAB_class"] = np.bytes_("double")
    file.seek(0)
    file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


WRITERS = {
    "a.xlsx": lambda file: FRAME.to_excel(file, startrow=2, startcol=1),
    "a.ods": lambda file: FRAME.to_excel(file, engine="odf"),
    "text.xls": lambda file: FRAME.to_csv(file, sep="\t"),
    "a.parquet": FRAME.to_parquet,
    "a.npy": lambda file: np.save(file, np.asfortranarray(VALUES)),
    "a.npz": lambda file: np.savez(file, A=VALUES, seed=3),
    "a.mat": lambda file: scipy.io.savemat(file, {"A": VALUES, "note": "hello"}, do_compression=True),
    "v4.mat": lambda file: scipy.io.savemat(file, {"A": VALUES}, format="4"),
    "v73.mat": mat_73,
    "a.mtx": lambda file: scipy.io.mmwrite(file, VALUES),
    "sparse.npz": lambda file: sparse.save_npz(file, sparse.csr_array(VALUES)),
    "sparse.mat": lambda file: scipy.io.savemat(file, {"A": sparse.csc_array(VALUES)}),
    "sparse73.mat": lambda file: mat_73(file, as_sparse=True),
    "sparse.mtx": lambda file: scipy.io.mmwrite(file, sparse.coo_array(VALUES)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_matrix(name):
    table = read_table(saved(WRITERS[name], name))
    assert table.is_sparse == name.startswith("sparse")
    assert dense(table.matrix().values).tolist() == VALUES.tolist()
    if name.endswith(("xlsx", "ods", "xls", "parquet")):
        assert (table.row_names, table.numeric_columns) == (["x", "y", "z"], ["长度", "b"])


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.npy", "a.npz", "v73.mat", "sparse.mtx"])
def test_a_cut_file_is_refused(name):
    with pytest.raises(InputError, match="cut short"):
        read_table(Source(name, saved(WRITERS[name]).read()[:-12]))


def test_of_several_sheets_or_arrays_the_user_picks():
    def workbook(file):
        with pd.ExcelWriter(file) as writer:
            for name, frame in {"A": FRAME, "B": 2 * FRAME, "empty": pd.DataFrame()}.items():
                frame.to_excel(writer, sheet_name=name)

    for source in saved(workbook), saved(lambda file: np.savez(file, A=VALUES, B=2 * VALUES)):
        assert sheet_names(source) == ["A", "B"]
        assert read_table(source, TableOptions(sheet="B")).numbers()[0, 0] == 3
        with pytest.raises(InputError, match="“A”, “B”"):
            read_table(source)


def test_merged_cells_text_numbers_and_ids_in_a_sheet():
    def write(file):
        with xlsxwriter.Workbook(file) as workbook:
            sheet = workbook.add_worksheet()
            sheet.merge_range("A1:C1", "Survey")
            sheet.merge_range("A3:A4", "north")
            sheet.write_row("A2", ["area", "id", "x"])
            sheet.write_row("B3", [7, 1.5])
            sheet.write_row("B4", ["007", "2,5"])

    table = read_table(saved(write), keep_text=lambda names: ["id"])
    assert table.frame.to_numpy().tolist() == [["north", "7", 1.5], ["north", "007", 2.5]]


def far_corner(file):
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD3000", 2)


def repeated_ods(file):
    original = zipfile.ZipFile(saved(WRITERS["a.ods"]).open())
    with zipfile.ZipFile(file, "w") as changed:
        for name in original.namelist():
            repeat = b'<table:table-row table:number-rows-repeated="3000000">'
            changed.writestr(name, original.read(name).replace(b"<table:table-row>", repeat))


@pytest.mark.parametrize(
    "write",
    [
        far_corner,
        repeated_ods,
        lambda file: file.write(f"{MARKET} real general\n2000000000 2000000000 1\n1 1 1\n".encode()),
        lambda file: file.write(f"{MARKET} real general\n9 9 2000000000\n1 1 1\n".encode()),
        lambda file: np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        ),
    ],
)
def test_a_small_file_of_vast_size_is_refused(write):
    with pytest.raises(LimitError):
        read_table(saved(write), limits=APP_LIMITS)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda file: np.save(file, np.array([{}]), allow_pickle=True), "no numeric array"),
        (lambda file: np.save(file, VALUES * 1j), "complex"),
        (lambda file: np.save(file, np.ones((2, 2, 2))), "shape"),
        (lambda file: np.save(file, [[1, 2], [3, np.nan]]), "row 2, column 2"),
        (lambda file: file.write(f"{MARKET} real general\n2 2 1\n1 1 1,5\n".encode()), "“1,5”"),
        (lambda file: file.write(f"{MARKET} real general\n2 2 1\n2 1 inf\n".encode()), "row 2, column 1"),
    ],
)
def test_what_is_no_real_matrix_is_named(write, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(write)).matrix()


TEXTS = ["=SUM(A1)", "+A1", "-2+3", "@x", "-5", "007", "a-b", "发热", 'say "a, b"\nnow']
EXPORT = pd.DataFrame({"=name": TEXTS, "x": -np.arange(9) / 3})


def test_csv_defuses_formulas_and_nothing_else():
    content = write_csv(EXPORT)
    back = pd.read_csv(io.BytesIO(content))
    assert content.startswith(b"\xef\xbb\xbf")
    assert back["'=name"].tolist() == ["'" + text for text in TEXTS[:4]] + TEXTS[4:]
    np.testing.assert_allclose(back["x"], EXPORT["x"], rtol=1e-15)


def test_xlsx_holds_no_formula():
    sheet = openpyxl.load_workbook(io.BytesIO(write_table(EXPORT, ".xlsx"))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(text, "s") for text in ["=name", *TEXTS]]
    assert sheet["B5"].value == -1


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_exports_read_back(suffix):
    table = read_table(Source("export", write_table(EXPORT, suffix)))
    assert table.row_names == TEXTS
    np.testing.assert_allclose(table.numbers().ravel(), EXPORT["x"])
