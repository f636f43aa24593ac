import streamlit as st

from svdlab.ui import shell, text
from svdlab.ui.catalogue import JOBS

shell.enter()

st.markdown(
    "Any matrix is a sum of simple layers, $A = \\sum_i \\sigma_i u_i v_i^\\top$, and the first few often hold what "
    "matters. Each page opens on a sample, takes your own file, and shows the textbook's method beside a better one."
)
with st.container(horizontal=True):
    for entry in JOBS:
        with st.container(border=True, width=290, height="stretch"):
            st.page_link(shell.page_of(entry), label=f"**{text.literal(entry.title)}**")
            st.caption(entry.purpose)
