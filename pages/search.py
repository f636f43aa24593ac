from svdlab.formats.documents.loading import FORMATS
from svdlab.samples.documents import FIRST_QUERIES
from svdlab.ui import shell
from svdlab.ui.sources import pick_sources
from svdlab.ui.views import search

shell.enter()
search.show(pick_sources("Your documents", FORMATS, tuple(FIRST_QUERIES), paste="A document on each line"))
