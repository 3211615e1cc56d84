"""The pass rate of `follower` on arena files, by the size of its frames."""

import argparse

from episodic_aif.agents.baselines import Follower
from episodic_aif.evaluation.suites import evaluate
from episodic_aif.seeds import derive

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", help="an arena file or folder")
    suite, follower = parser.parse_args().suite, Follower()
    for resolution in (32, 128):
        follower.resolution = resolution
        result = evaluate(follower, suite, None, None, derive(0, "evaluation", "arenas"), None)
        print(f"{resolution} pixels: {result['pass_rate']:.1%} of {result['episodes']} episodes")
