"""Results as Plotly figures, tables and reports. Nothing here knows Streamlit."""
