from svdlab.samples.clips import CLIPS
from svdlab.ui import shell
from svdlab.ui.sources import pick_sources
from svdlab.ui.views import background

FORMATS = "MP4, MOV, WebM, MKV, AVI, MPEG, GIF or a TIFF stack; numbered pictures, loose or zipped; or 3 to 30 photos."

shell.enter()
background.show(pick_sources("Your video or pictures", FORMATS, CLIPS))
