from svdlab.samples.photos import PHOTOS
from svdlab.ui import shell
from svdlab.ui.sources import pick_source
from svdlab.ui.views import pictures

FORMATS = "JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP, GIF, or a .svdz to open."

shell.enter()
pictures.show(pick_source("Your picture", FORMATS, PHOTOS))
