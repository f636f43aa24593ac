from svdlab.ui import shell
from svdlab.ui.views import home

shell.enter()
home.show()
