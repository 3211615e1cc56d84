"""From a pipeline's outputs to scores, verdicts on the thesis's claims, figures and one page."""
