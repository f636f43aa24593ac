from svdlab.formats.tables import FORMATS
from svdlab.samples.tables import MEASURED
from svdlab.ui import shell
from svdlab.ui.sources import pick_source
from svdlab.ui.views import pca

shell.enter()
pca.show(pick_source("Your table", FORMATS, MEASURED, paste="Cells from a spreadsheet"))
