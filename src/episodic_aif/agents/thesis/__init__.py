"""The generative model and its free energies. Equation numbers are those of Zakharov (2020).

Axes: B rows, N arenas, T imagined steps, M dropout masks, S state size, A actions, E outcomes,
V things whose sight is preferred, H x W pixels.
"""
