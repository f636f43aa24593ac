"""Photos that scikit-image ships."""

from importlib.resources import files

from svdlab.samples import Sample


def _photo(title: str, credit: str, file_name: str) -> Sample:
    about = f"{credit}, from scikit-image's samples."
    return Sample(title, about, file_name, (files("skimage") / "data" / file_name).read_bytes)


COFFEE = _photo("Coffee", "A photo by Rachel Michetti (CC0)", "coffee.png")
PHOTOS = (
    COFFEE,
    _photo("Astronaut", "Eileen Collins, by NASA (public domain)", "astronaut.png"),
    _photo("Cat", "A photo by Stefan van der Walt (CC0)", "chelsea.png"),
    _photo("Rocket", "A photo by SpaceX (public domain)", "rocket.jpg"),
)
