"""Stage `report`: tables, figures and pages, from all that the other stages wrote."""

import pkgutil
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from episodic_aif.agents.families import FAMILIES
from episodic_aif.errors import UserError
from episodic_aif.evaluation.episodes import Episodes
from episodic_aif.evaluation.report.content import Supplement
from episodic_aif.evaluation.report.origin import origin_of
from episodic_aif.evaluation.report.paths import gallery
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.report.writing import metrics_of, write_run
from episodic_aif.evaluation.settings import folder_name
from episodic_aif.stages.digests import arenas_digest
from episodic_aif.stages.experiment import entrants
from episodic_aif.stages.jobs import Job
from episodic_aif.stages.params import flatten
from episodic_aif.stages.tracking import Run

MOST_PLANS = 600  # on the page of paths, shared among the agents and suites


def report(job: Job, run: Run) -> None:
    agents, seeds, played = entrants(job.params, job.project), job.params.seeds, job.inputs["evaluate"]
    folders = [played / f"{agent.name}-{seed}" for agent in agents for seed in seeds]
    if missing := [folder for folder in folders if not folder.is_dir()]:
        raise UserError(f"{played} has no results for {missing[0].name}: run the stages before this one")
    scores, origin = Scores.collect(folders, job.params.report), origin_of(job.project)
    for name, entry in scores.entries.items():
        like = job.params.agents[name].like or name
        scores.entries[name] = entry.model_copy(update={"like": like, "origin": origin})
    # The suites as they are now, since `published` can change without any being played again.
    now = {name: suite for agent in reversed(agents) for name, suite in agent.suites.items()}
    scores.suites = {
        name: now[name].model_copy(update={"rules": scores.suites[name].rules})
        for name in [*job.params.suites, *now]
        if name in scores.suites
    }
    scores.digests = {
        name: arenas_digest(job.project / Path(str(suite.arenas)).expanduser(), suite.recursive, named=True)
        for name, suite in scores.suites.items()
        if not suite.built_in
    }

    supplements: dict[str, Supplement] = {}
    for family in dict.fromkeys(agent.family for agent in agents if agent.family):
        if (function := FAMILIES[family].report) and (own := pkgutil.resolve_name(function)(job, scores)):
            supplements[family] = own
    drawn = [(agent.name, suite) for agent in agents if not agent.task for suite in agent.suites]
    galleries = [
        gallery(
            f"{agent} on {suite}, seed {seeds[0]}",
            Episodes.load(played / f"{agent}-{seeds[0]}" / folder_name(suite)),
            max(2, MOST_PLANS // len(drawn)),
        )
        for agent, suite in drawn
    ]
    write_run(job.out, scores, supplements, galleries)

    metrics = flatten(metrics_of(scores, supplements))
    run.log_metrics({re.sub(r"[^\w/-]", "_", key.replace(".", "/")): value for key, value in metrics.items()})
    for claim in (claim for each in supplements.values() for claim in each.claims):
        run.set_tag(claim.key, claim.verdict)
    for file in sorted([*job.out.glob("*.*"), *job.out.glob("figures/*.png")]):
        if file.suffix == ".html":
            _log_without_links(file, run)
        else:
            run.log_file(file)


def _log_without_links(page: Path, run: Run) -> None:
    """MLflow shows a page in a frame with no address, which any link would blank."""
    text = re.sub(r"<nav\b.*?</nav>|</?a\b[^>]*>", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    with TemporaryDirectory() as folder:
        (copy := Path(folder, page.name)).write_text(text, encoding="utf-8")
        run.log_file(copy)
