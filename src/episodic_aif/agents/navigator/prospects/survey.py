"""From the beliefs of N arenas to all that the choice is told."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.belief import spheres, square
from episodic_aif.agents.navigator.belief.kernels import kernel_of
from episodic_aif.agents.navigator.belief.steps import Beliefs
from episodic_aif.agents.navigator.prospects import oneself
from episodic_aif.agents.navigator.prospects.imagination import imagine_jumps
from episodic_aif.agents.navigator.prospects.routes import NODE, NODES, SEARCH, begin_search, find_routes
from episodic_aif.agents.navigator.prospects.situation import Situation
from episodic_aif.agents.navigator.prospects.targets import APPROACH, list_targets, mark_hazards
from episodic_aif.agents.navigator.prospects.ways import look_along, look_down_routes

USUAL_ENTROPY = 5.5  # nats


class Survey(NamedTuple):
    situation: Situation  # as numbers
    entropy: np.ndarray  # [M], in nats (eq. N7)


class Surveyor:
    """Without `routes`, the choice is told only the straight line to each thing."""

    def __init__(self, routes: bool) -> None:
        self._routes = routes
        self._work = (
            np.zeros(NODES, NODE),
            np.zeros(1, SEARCH),
            np.zeros(NODES, np.int8),
            np.zeros(spheres.MOST_SPHERES, APPROACH),
        )

    def survey(
        self, beliefs: Beliefs, rows: np.ndarray, preference: np.ndarray, places: np.ndarray | None
    ) -> Survey:
        """In int [M] `rows`, with `preference` [N, 3]. `places`, PLACE [M], stand in for its own maps."""
        maps = (beliefs.places, rows) if places is None else (places, np.arange(len(rows)))
        situation, entropy = Situation.blank(len(rows)), np.zeros(len(rows))
        by_food = np.column_stack([np.zeros(len(preference)), preference])
        _survey(beliefs, self._work, rows, maps, by_food, self._routes, situation, entropy)
        return Survey(situation.numbers(), entropy)


@kernel_of(Path(__file__).parent)
def _survey(
    beliefs: Beliefs,
    work: tuple,
    rows: np.ndarray,
    maps: tuple[np.ndarray, np.ndarray],
    preference: np.ndarray,
    routes: bool,
    situation: Situation,
    entropy: np.ndarray,
) -> None:
    nodes, searches, way_to, approaches = work
    search, (places, place_of) = searches[0], maps
    for k in range(len(rows)):
        row, ways, own = rows[k], situation.ways[k], situation.own[k]
        body, place = beliefs.bodies[row], places[place_of[k]]
        bounds, census = beliefs.squares[row], beliefs.census[row]
        believed = beliefs.spheres[row, : census.count]
        mark_hazards(believed, preference[row], place, beliefs.changes[row])
        begin_search(search, place)
        look_along(ways, search, place, bounds, body)
        find_routes(nodes, search, place, bounds, body)
        if not routes:
            for index in search.order[: search.reached]:
                nodes[index].waypoint = index
        look_down_routes(ways, nodes, search, way_to, place, body)
        told = ways, situation.targets[k], own
        list_targets(told, approaches, believed, preference[row], nodes, search, place, body)
        imagine_jumps(told, situation.jumps[k], believed, approaches, place, body)
        oneself.describe_motion(own, body, place)
        oneself.describe_time(own, body)
        oneself.describe_prospects(own, ways, body, bounds, census, preference[row])
        entropy[k] = square.entropy(bounds, place)
        own.entropy = (entropy[k] - USUAL_ENTROPY) / 2
        body.meal = 0
        body.bumped = body.burnt = False
