import streamlit as st

from svdlab.ui import shell, text
from svdlab.ui.catalogue import JOBS

shell.enter()

st.markdown(
    "Any matrix is a sum of simple layers, $A = \\sum_i \\sigma_i u_i v_i^\\top$, and the first few often hold what "
    "matters. Each page opens on a sample, and takes your own file."
)
with st.container(horizontal=True):
    for entry in JOBS:
        with st.container(border=True, width=300, height="stretch"):
            st.image(entry.picture, output_format="PNG", alt=f"A result on the page {entry.title}")
            st.page_link(shell.page_of(entry), label=f"**{text.literal(entry.title)}**")
            st.caption(entry.purpose)
