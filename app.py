"""Start the workbench: `streamlit run app.py`."""

from svdlab.ui import shell

shell.run()
