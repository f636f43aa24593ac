from svdlab.formats.svdz import is_svdz
from svdlab.jobs.pictures import open_picture
from svdlab.samples.photos import PHOTOS
from svdlab.ui import layout, settings, shell
from svdlab.ui.runner import run
from svdlab.ui.sources import pick_source
from svdlab.ui.views import comparison, denoise, rank_k, smallest_file

VIEWS = {"Rank k": rank_k.show, "Smallest file": smallest_file.show, "Denoise": denoise.show}

shell.enter()

source = pick_source("Your picture", "JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP, GIF, or a .svdz to open.", PHOTOS)
picture = run("Opening the picture", open_picture, source)
layout.notes(picture.notes)
if is_svdz(source):
    comparison.opened_svdz(picture, source)
else:
    VIEWS[settings.choice("View", list(VIEWS), "view")](picture, source)
