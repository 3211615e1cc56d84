"""The generative model and its free energies. Equation numbers are those of Zakharov (2020).

Axes: B rows, T memories in a sequence, M dropout masks, S state size, A actions, H x W pixels.
"""
