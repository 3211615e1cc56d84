"""Each agent's colour, in figures and in MLflow."""

from collections.abc import Iterable
from itertools import cycle

# Okabe and Ito's palette, which colour-blind readers can tell apart.
ORANGE, SKY, GREEN, BLUE, RED, PURPLE = "#E69F00", "#56B4E9", "#009E73", "#0072B2", "#D55E00", "#CC79A7"
GREY, BLACK = "#999999", "#222222"
_TOL = ("#332288", "#999933", "#882255", "#44AA99", "#CC6677", "#117733", "#AA4499", "#DDCC77")  # Paul Tol's
_YARDSTICKS = {"random": GREY, "follower": BLACK}


def agent_colours(agents: Iterable[str]) -> dict[str, str]:
    """In the order given. The agents that learn nothing are grey and black."""
    palette = cycle((ORANGE, BLUE, GREEN, RED, PURPLE, SKY, *_TOL))
    return {agent: _YARDSTICKS.get(agent) or next(palette) for agent in dict.fromkeys(agents)}
