from svdlab.formats.tables import FORMATS
from svdlab.jobs.matrix import open_matrix
from svdlab.samples.matrices import MATRICES
from svdlab.ui import layout, shell
from svdlab.ui.runner import run
from svdlab.ui.sources import pick_source
from svdlab.ui.tables import open_table
from svdlab.ui.views.matrix import overview

shell.enter()

source = pick_source("Your matrix", f"{FORMATS} Or a bitmap of 0s and 1s.", MATRICES, paste="[1 2; 3 4]")
matrix = run("Checking the numbers", open_matrix, open_table(source))
layout.notes(matrix.notes)
overview.show(matrix, source)
