"""The Matrix page: one table, and what to do with it."""

from functools import partial

import streamlit as st

from svdlab.formats.source import Source
from svdlab.formats.tables import read_table
from svdlab.jobs.matrix import HasGaps
from svdlab.samples import matrices
from svdlab.ui import settings
from svdlab.ui.runner import run
from svdlab.ui.tables import open_table
from svdlab.ui.text import literal
from svdlab.ui.views.matrix import by_hand, decomposition, repair, solving

TASKS = {
    "decompose": ("Decompose it", decomposition.show),
    "solve": ("Solve Ax = b", solving.show),
    "complete": ("Fill its empty cells", repair.complete),
    "split": ("Find gross errors", repair.split),
}
SAMPLE_TASKS = {
    matrices.BLUR.file_name: "solve",
    matrices.GAPS.file_name: "complete",
    matrices.SLIPS.file_name: "split",
}


def show(source: Source) -> None:
    usual = SAMPLE_TASKS.get(source.name) if source.is_sample else None
    settings.reset_on_change(["task"], usual)
    with st.sidebar:
        task = settings.menu("What to do", {task: title for task, (title, _) in TASKS.items()}, "task", usual)
        options = st.container()
        by_hand.exercise_button()
    read = partial(run, "Reading the table", read_table, source, allow_complex=True)
    table = open_table(source, read=read, as_matrix=True)
    try:
        TASKS[task][1](table, options)
    except HasGaps as gaps:
        st.info(f"{literal(gaps.finding)} svdlab can fill such cells from the rest, and tell you the error to expect.")
        to_completion = partial(settings.remember, "task", "complete", is_text=True)
        st.button("Complete the matrix", type="primary", on_click=to_completion)
