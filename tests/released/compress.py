"""As the manual of 0.1.0 has it. Never change it: users have programs like it."""

from svdlab.core.ranks import RankRule
from svdlab.formats.source import Source
from svdlab.jobs import codec, compress, denoise
from svdlab.jobs.pictures import open_picture
from svdlab.samples.photos import COFFEE

picture = open_picture(COFFEE.source)  # or Source.from_path("photo.jpg")

print(compress.compress(picture, RankRule("fixed", 50)).psnr)

small = codec.compress(picture, codec.Target(bytes=20_000))
print(small.psnr, open_picture(Source("coffee.svdz", small.svdz)).pixels.shape)

print(denoise.denoise(denoise.add_noise(picture, 25)).noise)
