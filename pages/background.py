from svdlab.formats.video import open_clip
from svdlab.samples.clips import CLIPS
from svdlab.ui import shell
from svdlab.ui.runner import run
from svdlab.ui.sources import pick_sources
from svdlab.ui.views import background

shell.enter()

formats = "MP4, MOV, WebM, MKV, AVI or GIF; or numbered pictures, loose or in a zip; or a few photos from a tripod."
sources = background.pick_clip(pick_sources("Your video or pictures", formats, CLIPS))
background.show(run("Opening the clip", open_clip, sources), sources[0].stem)
