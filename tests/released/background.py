"""As the manual of 0.1.0 has it. Never change it: users have programs like it."""

from svdlab.formats.video import open_clip
from svdlab.jobs.background.scene import clean_background, full_mask, learn, sample, separate
from svdlab.samples.clips import CLIPS

clip = open_clip([CLIPS[0].source])  # or [Source.from_path("street.mp4")]
scene = learn(sample(clip))
print(clean_background(scene).pixels.shape)
for result in separate(scene, indices=[10, 50]):
    print(result.index, full_mask(result, clip).mean())
