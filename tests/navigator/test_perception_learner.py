import numpy as np
import pytest
import torch

from episodic_aif.agents.navigator.perception.learner import PerceptionLearner
from episodic_aif.agents.navigator.perception.settings import NetworkSettings, PerceptionSettings
from episodic_aif.agents.navigator.perception.soap import Soap
from episodic_aif.training.trainer import fit

TOY = PerceptionSettings(
    updates=60,
    batch_size=2,
    pixels=64,
    learning_rate=0.03,
    validation_frames=8,
    network=NetworkSettings(patch_width=4, column_width=8, column_layers=1, pixel_width=16),
)


class Journal:
    def __init__(self, stop_at=None):
        self.stop_at, self.reports, self.images = stop_at, {}, {}

    def log_metrics(self, values, step=0):
        if step == self.stop_at:
            raise KeyboardInterrupt
        self.reports[step] = values

    def log_image(self, name, image, step):
        self.images[name] = image

    def flush(self):
        pass


def train(journal, checkpoint):
    learner = PerceptionLearner(TOY, seed=0)
    fit(learner, journal, checkpoint, 0, "cpu", "perception")
    return learner.network.state_dict()


def test_it_learns_reports_and_resumes_exactly(tmp_path):
    journal = Journal()
    whole = train(journal, tmp_path / "whole.ckpt")
    assert journal.reports[60]["loss/surface"] < 0.8 * journal.reports[10]["loss/surface"]
    assert "validation/surface_right" in journal.reports[60]
    assert journal.images["perception"].dtype == np.uint8

    with pytest.raises(KeyboardInterrupt):
        train(Journal(stop_at=60), tmp_path / "cut.ckpt")
    journal = Journal()
    resumed = train(journal, tmp_path / "cut.ckpt")
    assert list(journal.reports) == [60]
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)


def test_soap_solves_a_badly_conditioned_problem_that_adam_does_not():
    def final_loss(optimiser_of):
        torch.manual_seed(0)
        mixing = torch.logspace(0, -2, 16)[:, None] * torch.linalg.qr(torch.randn(16, 16))[0]
        target, weights = torch.randn(8, 16), torch.zeros(8, 16, requires_grad=True)
        optimiser = optimiser_of([weights], 0.03)
        for update in range(500):
            optimiser.param_groups[0]["lr"] = 0.03 * (1 - update / 500)
            optimiser.zero_grad()
            (torch.randn(64, 16) @ mixing @ (weights - target).T).square().mean().backward()
            optimiser.step()
        return (weights - target).square().mean().item()

    assert final_loss(Soap) < 0.1 * final_loss(torch.optim.Adam)
