"""The thesis's part of a report: its seven claims, and the figures that show how its models learned."""

from collections.abc import Callable, Sequence
from functools import partial

from episodic_aif import storage
from episodic_aif.agents.thesis.accumulation import Trace
from episodic_aif.agents.thesis.files import load_model
from episodic_aif.agents.thesis.report import frame_figures, score_figures, tables, training_figures
from episodic_aif.agents.thesis.report.claims import judge_claims
from episodic_aif.agents.thesis.report.measures import ROLLOUT_STEPS, detector_for, measure
from episodic_aif.agents.thesis.report.pairs import AGENTS
from episodic_aif.agents.thesis.report.rollouts import roll_out
from episodic_aif.agents.thesis.report.training_run import BufferSample, TrainingRun
from episodic_aif.agents.thesis.report.verdicts import LEAST_SEEDS, RULE, Claim
from episodic_aif.agents.thesis.stage_settings import JumpGateSettings
from episodic_aif.evaluation.report.content import Supplement, interval_of, present
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.report.style import report_style
from episodic_aif.seeds import derive
from episodic_aif.training.job import Job
from episodic_aif.user_code import code_in

MODEL_STAGES = {"online": "pretrain_online", "PRB": "pretrain_prb", "TEM": "train_tem"}
HELD_OUT_STEPS_PER_ROLLOUT = 8
INTRODUCTIONS = {
    "Imagination": "What the models expect to see, beside what then happens.",
    "Behaviour": "How the scores above came about.",
    "Prioritised replay": "The prioritised replay buffer (PRB) repeats most often the steps that surprise "
    "its model. Each of the model's three networks has a free energy that could measure that surprise: the "
    "autoencoder, the transition and the habit.",
    "Episodic memory": "Some moments of an episode are kept as memories, and the temporal episodic memory "
    "model (TEM) learns to predict each from the one before.",
    "The fitted G": "Agents choose plans by their expected free energy, G. Working it out exactly is slow, "
    "so they plan with a small network that is fitted to it.",
}


def contribute(job: Job, scores: Scores) -> Supplement:
    job.device()  # for its thread count; so few frames are decoded that the models stay on the CPU
    trained = {
        stage
        for stage in ("accumulate", *MODEL_STAGES.values())
        if stage in job.inputs and all((job.inputs[stage] / str(seed)).is_dir() for seed in scores.seeds)
    }
    return supplement(
        scores, partial(_load_run, job, trained) if trained else None, job.params.accumulate.memory
    )


def supplement(
    scores: Scores, load_run: Callable[[int], TrainingRun] | None, gate: JumpGateSettings
) -> Supplement:
    """A claim is judged only if the agents or the models that it is about were trained.

    `load_run` is asked for one seed at a time, so that memory does not grow with their number.
    """
    first, *others = scores.seeds
    intervals, measures = scores.intervals, {}
    with report_style():
        charts = (score_figures.reward_curves, score_figures.counts_by_colour, score_figures.map_table)
        sections: dict[str, list] = {"Imagination": [], "Behaviour": [chart(scores) for chart in charts]}
        if load_run:
            run = load_run(first)
            detector = detector_for(run)
            measures = {first: measure(run, detector)} | {
                seed: measure(load_run(seed), detector) for seed in others
            }
            seeds, settings = list(measures.values()), next(iter(run.models.values())).settings
            sections["Imagination"] = [
                frame_figures.beside_truth(run, "TEM", detector),
                training_figures.error_against_horizon(seeds),
                tables.tracking_table(measures, intervals),
                frame_figures.reconstructions(run, detector),
                frame_figures.beside_truth(run, "PRB", detector),
                training_figures.held_out_free_energies(seeds),
            ]
            sections["Episodic memory"] = [
                frame_figures.sub_sequences(run, gate),
                training_figures.memory_gaps(seeds),
                frame_figures.imagined_objects(run, detector),
                tables.gain_table(measures, intervals),
            ]
            sections["Prioritised replay"] = [
                frame_figures.sorted_buffer(run),
                training_figures.spheres_by_priority(seeds, settings.rarity_exponent),
                training_figures.drawn_batch(seeds),
            ]
            sections["The fitted G"] = [training_figures.fitted_g(seeds), tables.fit_table(measures)]
    claims = judge_claims(scores, measures, intervals)
    effects = {
        claim.key: {part.key: interval_of(part.estimate) for part in claim.parts if part.by_seed}
        for claim in claims
    }
    return Supplement(
        [agent for agent in scores.entries if scores.ancestor(agent) in AGENTS],
        present(sections),
        [tables.judged(claim, intervals) for claim in claims],
        [_scope(scores, claims, bool(load_run)), RULE],
        {key: parts for key, parts in effects.items() if parts},
        {claim.key: claim.as_json() for claim in claims},
        caveat=_caveat(len(scores.seeds)),
        introductions=INTRODUCTIONS,
    )


def _caveat(seeds: int) -> str:
    source = "The claims are those of the thesis whose agents this project rebuilds (Zakharov 2020)."
    if seeds >= LEAST_SEEDS:
        return source
    return (
        f"{source} A verdict needs {LEAST_SEEDS} seeds and this run has {seeds}, so all are undecided. For "
        "verdicts of your own, set “seeds: [0, 1, 2, 3, 4]” in params.yaml. The published ones are in "
        "episodic-aif's docs/results.md, with their report in results/study."
    )


def _scope(scores: Scores, claims: Sequence[Claim], with_frames: bool) -> str:
    rules = scores.suites["random"].rules if "random" in scores.suites else "current"
    text = (
        "The thesis (A. Zakharov, Active Inference with Episodic Memory in the Animal-AI Environment, 2020) "
        "ran on Animal-AI 2.0.1, which has the 2020 rules and an agent under half as fast as today's. Its "
        f"claims are retested here under the {rules} rules, with the settings of this run."
    )
    if missing := [key for key in ("C1", "C3", "C4", "C7") if key not in {claim.key for claim in claims}]:
        text += (
            f" It gives no verdict on {', '.join(missing)}: a claim needs two agents that differ in its one "
            "idea and have the same aids, such as those of `eaif init --preset study`."
        )
    if "maps" in scores.suites:
        text += " Its configuration maps are lost, and are rebuilt from its table."
    if with_frames and len(scores.seeds) > 1:
        text += f" Figures made of frames show seed {scores.seeds[0]}."
    return text


def _load_run(job: Job, trained: set[str], seed: int) -> TrainingRun:
    params, folders = job.params, {stage: job.inputs[stage] / str(seed) for stage in trained}
    own = {name: folders[stage] for name, stage in MODEL_STAGES.items() if stage in trained}
    code = [*code_in(params.model).values(), *code_in(params.train_tem).values()]
    models = {name: load_model(folder, code=code) for name, folder in own.items()}
    count, starts = params.collect.held_out_steps // HELD_OUT_STEPS_PER_ROLLOUT, derive(seed, "report")
    buffer = None
    if "pretrain_prb" in trained:
        buffer = BufferSample(
            **storage.load_arrays(folders["pretrain_prb"] / "buffer_sample.npz", "buffer sample")
        )
    return TrainingRun(
        models,
        {name: storage.load_json(own[name] / "record.json", "training record")["history"] for name in own},
        {
            name: roll_out(model, params.arena, count, ROLLOUT_STEPS, starts)
            for name, model in models.items()
            if not model.task.vector_size
        },
        buffer,
        Trace.load(folders["accumulate"] / "trace.npz") if "accumulate" in trained else None,
    )
