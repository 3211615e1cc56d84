"""Tune PPO or DQN with as many trials as `tem-value` has, on the same seeds.

A trial's value is the mean of its learning curve, so it rewards learning early as well as ending high.
"""

import argparse
import json
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import Any

import optuna
import torch

from episodic_aif import storage
from episodic_aif.agents.peers.learning import train_peer
from episodic_aif.agents.peers.settings import PeerSettings
from episodic_aif.seeds import derive
from episodic_aif.stages.params import load_params
from episodic_aif.training.tasks import open_task, play_task

BUDGET = {"steps": 25_000, "validate_every": 5000, "validation_steps": 10_000}
SHARED_START = {"endless": True, "learning_rate": 1.1e-3, "gamma": 0.92}
STARTS = {  # the first trial
    "ppo": {"rollout": 20, "n_epochs": 7, "ent_coef": 0.002, "gae_lambda": 0.9, "clip_range": 0.25},
    "dqn": {"n_steps": 5, "gradient_steps": 2, "target_update_interval": 500, "exploration_steps": 4000},
}


def propose(trial: optuna.Trial, algorithm: str) -> dict[str, Any]:
    options: dict[str, Any] = {
        "learning_rate": trial.suggest_float("learning_rate", 4e-4, 4e-3, log=True),
        "gamma": trial.suggest_float("gamma", 0.86, 0.97),
    }
    if algorithm == "ppo":
        rollout = trial.suggest_int("rollout", 10, 60, step=5)
        options |= {
            "n_steps": rollout,
            "batch_size": 5 * rollout,
            "n_epochs": trial.suggest_int("n_epochs", 4, 12),
            "ent_coef": trial.suggest_float("ent_coef", 1e-3, 5e-2, log=True),
            "gae_lambda": trial.suggest_float("gae_lambda", 0.8, 0.98),
            "clip_range": trial.suggest_float("clip_range", 0.1, 0.4),
        }
    else:
        options |= {
            "n_steps": trial.suggest_int("n_steps", 3, 10),
            "gradient_steps": trial.suggest_int("gradient_steps", 1, 3),
            "target_update_interval": trial.suggest_int("target_update_interval", 100, 1000, log=True),
            "exploration_steps": trial.suggest_int("exploration_steps", 1000, 10_000, log=True),
            "train_freq": 1,
            "batch_size": 64,
            "learning_starts": 250,
        }
    task = {"endless": trial.suggest_categorical("endless", [True, False])}
    return {"algorithm": algorithm, "task": task, "options": options}


def score(settings: PeerSettings, seed: int) -> float:
    def validate(peer):
        arenas = derive(seed, "learning curve", peer.train_steps)
        return play_task(peer.decide, settings.task, settings.validation_steps, arenas)

    with closing(open_task(settings.task, settings.task.side_by_side, derive(seed, "task"))) as task:
        _, curve = train_peer(settings, task, seed, validate)
    return fmean(100_000 * point["reward"] / point["steps"] for point in curve)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithm", choices=STARTS)
    parser.add_argument("--like", type=Path, default=Path("pipelines/tune-value/params.yaml"))
    parser.add_argument("--out", type=Path, default=Path("results/tem-value/tuning"))
    options = parser.parse_args()
    tune = load_params(options.like).tune
    torch.set_num_threads(1)

    def objective(trial: optuna.Trial) -> float:
        trial.set_user_attr("settings", chosen := propose(trial, options.algorithm))
        return fmean(score(PeerSettings(**chosen, **BUDGET), seed) for seed in tune.seeds)

    sampler = optuna.samplers.TPESampler(n_startup_trials=tune.random_trials, seed=tune.sampler_seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.enqueue_trial(SHARED_START | STARTS[options.algorithm])
    study.optimize(objective, tune.trials)
    trials = study.trials_dataframe(("number", "value", "params")).round(5)
    storage.write_text(options.out / f"{options.algorithm}-trials.csv", trials.to_csv(index=False))
    best = json.dumps(study.best_trial.user_attrs["settings"], indent=1)
    storage.write_text(options.out / f"{options.algorithm}.json", best + "\n")


if __name__ == "__main__":
    main()
