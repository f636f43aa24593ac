from svdlab.formats.tables import FORMATS
from svdlab.samples.tables import IRIS, SHAPES
from svdlab.ui import shell
from svdlab.ui.sources import pick_source
from svdlab.ui.views import clustering

shell.enter()
clustering.show(pick_source("Your table", FORMATS, (*SHAPES, IRIS), paste="Cells from a spreadsheet"))
