"""A small matrix as a book works it out, and a student's own answer to it."""

import secrets
from functools import partial

import streamlit as st

from svdlab.core.arrays import dense
from svdlab.figures.matrix import latex, worked_solution
from svdlab.figures.matrix.worked_solution import VERDICTS, fault
from svdlab.formats.tables import Table
from svdlab.jobs.matrix import MatrixDecomposition
from svdlab.jobs.matrix import by_hand as job
from svdlab.ui import layout, settings
from svdlab.ui.runner import run
from svdlab.ui.settings import PRIVATE, url_bound
from svdlab.ui.sources import use_typed

CHECK_TAB = "Check my answer"
HINTS = {"U": "[1/√2 1/√2; 1/√2 -1/√2]", "Σ": "[3sqrt(5) 0; 0 sqrt(5)]", "V": "[0.6 0.8; 0.8 -0.6]"}


def steps(table: Table, decomposition: MatrixDecomposition) -> None:
    found = run("Working it out", job.work_out, table, decomposition)
    st.latex(worked_solution.answer(found))
    st.caption(worked_solution.precision(found))
    for count, step in enumerate(worked_solution.worked_steps(found), 1):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{count}. {step.title}.** {step.explanation}", width="stretch")
            st.popover("LaTeX", icon=":material/content_copy:", type="tertiary").code(step.latex, "latex")
        for formula in step.formulas:
            st.latex(formula)
    st.markdown(
        "**Why your book's signs may differ.** If v is an eigenvector, so is −v. Changing the sign of both uᵢ and vᵢ "
        "leaves σᵢuᵢvᵢᵀ as it was, so both answers are right. Where singular values are equal or zero, even the "
        "directions may differ.\n\n"
        "**Why the signs must be tied.** The columns of U are eigenvectors of AAᵀ, but finding them that way chooses "
        "their signs without regard to V. With the sign of u₁ alone changed, the product is no longer A:"
    )
    st.latex(worked_solution.with_one_sign_changed(found))
    st.caption("Programs avoid this route where they can: squaring the matrix loses its small singular values.")
    layout.download("Worked solution in LaTeX", "worked-solution.tex", partial(worked_solution.document, found))


def check(table: Table, decomposition: MatrixDecomposition) -> None:
    st.latex(f"A = {latex.matrix(dense(decomposition.matrix.values))}")
    names = {factor: f"answer_{at}{PRIVATE}" for at, factor in enumerate(HINTS)}
    settings.reset_on_change(names.values(), table.source)
    u, sigma, v = (
        column.text_area(
            f"Your {factor}", placeholder=hint, height=80, max_chars=10_000, **url_bound(names[factor], "")
        )
        for column, (factor, hint) in zip(st.columns(3), HINTS.items(), strict=True)
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        asked = st.button("Check", type="primary")
        is_transposed = st.toggle("I typed Vᵀ, not V", **url_bound(f"answer_transposed{PRIVATE}", False))
    if not (u.strip() and sigma.strip() and v.strip()):
        say = st.warning if asked else st.caption
        say("Type all three factors, with semicolons between rows. Fractions, roots and rounded decimals will do.")
        return
    findings = job.check_answer(decomposition, u, sigma, v, is_transposed)
    if wrong := next((finding for finding in findings if not finding.holds), None):
        st.warning(f"**Where it first goes wrong:** {fault(wrong)}")
    else:
        st.success("Your answer is right.")
    marks = {True: ":green[✓ Holds:]", False: ":red[✗ Fails:]"}
    st.markdown("  \n".join(f"{marks[finding.holds]} {VERDICTS[finding.condition][0]}" for finding in findings))


def exercise_button() -> None:
    def new_exercise() -> None:
        use_typed(job.exercise(secrets.randbits(32)))
        settings.remember("task", None)
        st.session_state.pop(settings.page_key("tab"), None)  # tabs start anew when their list changes
        settings.remember("tab", CHECK_TAB, is_text=True)

    meaning = "A small matrix whose answer is tidy. The page's link then holds it."
    st.button("Give me an exercise", icon=":material/school:", on_click=new_exercise, help=meaning)
