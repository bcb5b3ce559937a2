"""From a word's attention over patches to its box (Cai et al., Eq. 2 and 5)."""

import numpy as np
from PIL import Image
from scipy import ndimage

from wsgic_lib.grounding.boxes import Box, Size, central_box, rescale, union

FRAME = (224, 224)  # boxes are cut at this size and scaled to the photo, so a large photo costs no more


def upsample(grid: np.ndarray, size: Size) -> np.ndarray:
    """Φ of Eq. 2: (rows, columns) weights become an (H, W) map from 0 to 1. A flat map is 1 everywhere."""
    m = np.asarray(Image.fromarray(grid.astype(np.float32)).resize(size, Image.Resampling.BILINEAR))
    low, high = m.min(), m.max()
    return (m - low) / (high - low) if high > low else np.ones_like(m)


def brightness(grid: np.ndarray, size: Size, rho: float) -> np.ndarray:
    """The map for drawing, bent so that the cut at ρ is equally dim for every model."""
    return upsample(grid, size) ** (np.log(0.25) / np.log(rho))


def map_to_box(grid: np.ndarray, size: Size, rho: float, share: float = 1.0) -> Box:
    """The box around the largest region where the map exceeds ρ, in a photo of this size.

    With `share` below one, it takes in every region at least that share of the largest, as "two dogs" needs.
    """
    K = upsample(grid, FRAME) > rho  # Eq. 5
    regions, count = ndimage.label(K, structure=np.ones((3, 3)))
    if not count:
        return central_box(size)
    areas = np.bincount(regions[K])[1:]
    kept = np.flatnonzero(areas >= share * areas.max()) if share < 1 else [areas.argmax()]
    extents = ndimage.find_objects(regions)
    return rescale(
        union((x.start, y.start, x.stop - 1, y.stop - 1) for y, x in (extents[n] for n in kept)), FRAME, size
    )
