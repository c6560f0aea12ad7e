"""Reading one picture file as a viewer would show it."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from msgs import UserError

SUFFIXES = (
    *(".avif", ".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"),
    *(".heic", ".heif"),  # Pillow cannot read a phone's own format, but to skip these would lose data unseen.
)
LARGEST = 1280  # Pixels on the longer side; a bigger photo is shrunk to this.
MOST_MEGAPIXELS = 250
_FORMATS = ("PNG", "PPM", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "AVIF")
_WHITES = (1, 255, 4095, 65535)  # Of deep grey pictures, whose files do not say which.
_BEHIND = (128, 128, 128, 255)

Image.MAX_IMAGE_PIXELS = None  # Pillow's own limit is below what some phones take.


def read_photo(path: Path) -> np.ndarray:
    """RGB bytes, turned as the EXIF orientation says, with anything transparent on grey."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # Pillow warns of odd EXIF.
        try:
            image = Image.open(file, formats=_FORMATS)
            if image.width * image.height > MOST_MEGAPIXELS * 1e6:
                raise UserError(f"{path} has more than the limit of {MOST_MEGAPIXELS} megapixels.")
            image.draft("RGB", (LARGEST, LARGEST))
            ImageOps.exif_transpose(image, in_place=True)
            photo = _as_rgb(image)
        except Image.UnidentifiedImageError:
            raise UserError(
                f"{path} is not a picture in one of the formats {', '.join(_FORMATS)}: convert or remove it."
            ) from None
        except (OSError, ValueError, SyntaxError) as error:
            raise UserError(f"The picture {path} is damaged: {error}.") from None
    if (scale := LARGEST / max(photo.size)) < 1:
        size = max(round(photo.width * scale), 1), max(round(photo.height * scale), 1)
        photo = photo.resize(size, Image.Resampling.BOX)
    return np.asarray(photo)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Deep grey, which `convert` would clip.
        levels = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        peak = float(levels.max())
        white = next((white for white in _WHITES if peak <= white), peak)
        image = Image.fromarray((levels * (255 / white)).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, _BEHIND), image.convert("RGBA"))
    return image.convert("RGB")
