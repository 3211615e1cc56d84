"""The thesis's part of a report: its seven claims, and the figures that show how its models learned."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from episodic_aif import storage
from episodic_aif.agents.thesis.files import load_model
from episodic_aif.agents.thesis.report import frame_figures, score_figures, tables, training_figures
from episodic_aif.agents.thesis.report.claims import AGENTS, judge_claims
from episodic_aif.agents.thesis.report.measures import measure
from episodic_aif.agents.thesis.report.training_run import BufferSample, HeldOut, MemoryTrace, TrainingRun
from episodic_aif.agents.thesis.report.verdicts import LEAST_SEEDS, RULE
from episodic_aif.evaluation.report.content import Supplement, interval_of, present
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.report.style import report_style
from episodic_aif.memory.gate import MemorySettings
from episodic_aif.training.job import Job
from episodic_aif.user_code import code_in

MODEL_STAGES = {"online": "pretrain_online", "PRB": "pretrain_prb", "TEM": "train_tem"}
INTRODUCTIONS = {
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
    stages = ("collect", "accumulate", *MODEL_STAGES.values())
    trained = all(
        stage in job.inputs and (job.inputs[stage] / str(seed)).is_dir()
        for stage in stages
        for seed in scores.seeds
    )
    code = code_in(job.params.train_tem).values()
    load_run = partial(_load_run, job.inputs, job.params.arena.rules, code) if trained else None
    return supplement(scores, load_run, job.params.accumulate.memory)


def supplement(
    scores: Scores, load_run: Callable[[int], TrainingRun] | None, gate: MemorySettings
) -> Supplement:
    """A claim is judged only if its agents ran, or if it is about the models and all three were trained.

    `load_run` is asked for one seed at a time, so that memory does not grow with their number.
    """
    first, *others = scores.seeds
    intervals, measures = scores.intervals, {}
    with report_style():
        charts = (score_figures.reward_curves, score_figures.counts_by_colour, score_figures.map_table)
        sections: dict[str, list] = {"Behaviour": [chart(scores) for chart in charts]}
        if load_run:
            run = load_run(first)
            own, views = measure(run, first)
            measures = {first: own} | {seed: measure(load_run(seed), seed)[0] for seed in others}
            seeds = list(measures.values())
            sections["Prioritised replay"] = [
                frame_figures.sorted_buffer(run),
                training_figures.spheres_by_priority(seeds, run.models["PRB"].settings.rarity_exponent),
                training_figures.drawn_batch(seeds),
                frame_figures.reconstructions(run),
                frame_figures.one_step_rollouts(run),
            ]
            sections["Episodic memory"] = [
                frame_figures.sub_sequences(run, gate),
                training_figures.memory_gaps(seeds),
                frame_figures.tem_rollouts(run),
                frame_figures.imagined_objects(views, run.held_out.rules),
                tables.gain_table(measures, intervals),
            ]
            sections["The fitted G"] = [training_figures.fitted_g(seeds), tables.fit_table(measures)]
    claims = judge_claims(scores, measures, intervals)
    effects = {
        claim.key: {part.key: interval_of(part.estimate) for part in claim.parts if part.by_seed}
        for claim in claims
    }
    return Supplement(
        [agent for agent in AGENTS if agent in scores.entries],
        present(sections),
        [tables.judged(claim, intervals) for claim in claims],
        [_scope(scores, bool(load_run)), RULE],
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
        "episodic-aif's docs/results.md, with their reports in results/study-2020 and results/study."
    )


def _scope(scores: Scores, with_frames: bool) -> str:
    rules = scores.suites["random"].rules if "random" in scores.suites else "current"
    text = (
        "The thesis (A. Zakharov, Active Inference with Episodic Memory in the Animal-AI Environment, 2020) "
        "ran on Animal-AI 2.0.1, which has the 2020 rules and an agent under half as fast as today's. Its "
        f"claims are retested here under the {rules} rules, with the settings of this run."
    )
    if "maps" in scores.suites:
        text += " Its configuration maps are lost, and are rebuilt from its table."
    if with_frames and len(scores.seeds) > 1:
        text += f" Figures made of frames show seed {scores.seeds[0]}."
    return text


def _load_run(inputs: Mapping[str, Path], rules: str, code: Collection[str], seed: int) -> TrainingRun:
    folders = {stage: folder / str(seed) for stage, folder in inputs.items()}

    def arrays(stage: str, file: str, kind: str, names: tuple[str, ...]) -> list[np.ndarray]:
        stored = storage.load_arrays(folders[stage] / file, kind)
        return [stored[name] for name in names]

    frames, action, next_frames, ended = arrays("collect", "held_out.npz", "recording", HeldOut._fields[:-1])
    return TrainingRun(
        HeldOut(frames, action, next_frames, ended, rules),
        BufferSample(*arrays("pretrain_prb", "buffer_sample.npz", "buffer sample", BufferSample._fields)),
        MemoryTrace(*arrays("accumulate", "trace.npz", "trace", MemoryTrace._fields)),
        {name: load_model(folders[stage], code=code) for name, stage in MODEL_STAGES.items()},
        {
            name: storage.load_json(folders[stage] / "record.json", "training record")["history"]
            for name, stage in MODEL_STAGES.items()
        },
    )
