"""Active inference in models small enough to solve exactly. See docs/discrete.md.

Nothing is imported here, so that reading `settings` does not load SciPy.

Axes throughout: S states, O outcomes, U moves, K policies, T time. A distribution runs down a
column (axis 0) of a model's matrices, and along the last axis of a belief. Logarithms are natural.
Equation numbers are those of Friston et al. (2017), "Active Inference: A Process Theory".
"""
