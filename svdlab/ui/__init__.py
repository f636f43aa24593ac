"""The shell, the runner, and the widgets and charts that pages are made of."""
