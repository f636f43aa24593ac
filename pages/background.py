from svdlab.samples.clips import CLIPS
from svdlab.ui import shell
from svdlab.ui.sources import pick_sources
from svdlab.ui.views import background

FORMATS = "MP4, MOV, WebM, MKV, AVI or GIF; or numbered pictures, loose or in a zip; or a few photos from a tripod."

shell.enter()
background.show(pick_sources("Your video or pictures", FORMATS, CLIPS))
