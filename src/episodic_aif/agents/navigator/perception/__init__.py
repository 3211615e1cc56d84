"""Learned perception: from one frame to a belief about what each pixel shows, and how far away it is."""
