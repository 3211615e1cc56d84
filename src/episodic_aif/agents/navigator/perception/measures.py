"""How a belief compares with the truth: in figures, and in a picture."""

import numpy as np

from episodic_aif.agents.navigator.perception.sight import Food, Sight, Surface

NEAR = 12.0  # the depth within which a plan most needs to be right
SURFACE_RGB = np.array(
    [
        *((20, 20, 40), (110, 80, 50), (190, 180, 150), (60, 110, 255), (130, 130, 130), (255, 60, 255)),
        *((170, 240, 240), (120, 60, 170), (140, 0, 0), (255, 150, 40), (255, 255, 255)),
    ],
    np.uint8,
)
FOOD_RGB = np.array([(0, 0, 0), (0, 220, 0), (255, 240, 0), (255, 40, 40)], np.uint8)


def measure(seen: Sight, truth: Sight) -> dict[str, float]:
    """Shares of pixels unless said otherwise. An error is the mean of |ln(believed / true)|."""
    right, near = seen.surface == truth.surface, truth.depth < NEAR
    error, food_error = abs(np.log(seen.depth / truth.depth)), abs(np.log(seen.food_depth / truth.food_depth))
    height_error, is_food = abs(np.log(seen.height / truth.height)), truth.food != Food.NONE
    standing = np.isin(truth.surface, (Surface.FACE, Surface.SLOPE, Surface.GLASS, Surface.PUSHABLE))
    # Food counts once for each frame and colour, so that one near sphere does not hide many far ones.
    true, claimed, found, summed_error, covered = (
        np.stack([np.sum(weight * (food == colour), (1, 2)) for colour in list(Food)[1:]])
        for food, weight in (
            (truth.food, True),
            (seen.food, True),
            (truth.food, seen.food == truth.food),
            (truth.food, food_error),
            (truth.food, food_error < 2 * seen.food_spread),
        )
    )
    samples = {
        "surface_right": right,
        "food_found": found[true > 0] > 0,
        "food_found_at_4_pixels_or_fewer": found[(true > 0) & (true <= 4)] > 0,
        "frames_with_false_food": ((claimed > 0) & (true == 0)).any(0),
        "food_error": summed_error[true > 0] / true[true > 0],
        "food_within_2_spreads": covered[true > 0] / true[true > 0],
        "depth_within_2_spreads": (error < 2 * seen.spread)[standing & ~is_food],
        "height_error_when_raised": height_error[truth.height > 0.55],
        "height_error_on_floor": height_error[truth.height <= 0.55],
        "height_within_2_spreads": height_error < 2 * seen.height_spread,
    }
    for surface in list(Surface)[1:-1]:
        shown = (truth.surface == surface) & near
        samples[f"near_{surface.name.lower()}_right"] = right[shown]
        samples[f"near_{surface.name.lower()}_error"] = error[shown]
        samples[f"near_{surface.name.lower()}_within_10_percent"] = error[shown] < np.log(1.1)
    return {name: float(values.mean()) for name, values in samples.items() if values.size}


def picture(frames: np.ndarray, seen: Sight, truth: Sight) -> np.ndarray:
    """A column for each frame. Rows: frame; true and believed kinds; true and believed depth; spread."""

    def kinds(sight: Sight) -> np.ndarray:
        return np.where(sight.food[..., None] > 0, FOOD_RGB[sight.food], SURFACE_RGB[sight.surface])

    def shades(values: np.ndarray, sight: Sight) -> np.ndarray:
        ramp = np.clip(values[..., None] * 3 - np.arange(3), 0, 1)  # black, red, yellow, white
        return (255 * ramp * (sight.surface != Surface.SKY)[..., None]).astype(np.uint8)

    depths = [shades(1 - np.log(2 * sight.depth) / 5, sight) for sight in (truth, seen)]
    rows = np.stack([frames, kinds(truth), kinds(seen), *depths, shades(seen.spread, seen)])
    return np.vstack([np.hstack(row) for row in np.pad(rows, ((0, 0), (0, 0), (0, 1), (0, 1), (0, 0)))])
