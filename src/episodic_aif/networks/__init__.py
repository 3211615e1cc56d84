"""Pieces of networks that several families of agents use."""
