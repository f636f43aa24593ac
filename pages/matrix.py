from svdlab.formats.tables import FORMATS
from svdlab.samples.matrices import MATRICES
from svdlab.ui import shell
from svdlab.ui.sources import pick_source
from svdlab.ui.views import matrix

shell.enter()
matrix.show(
    pick_source("Your matrix", f"{FORMATS} Or a bitmap of 0s and 1s.", MATRICES, paste="[1 2; 3 4]", in_link=True)
)
