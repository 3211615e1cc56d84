"""The pipeline: its stages, and how they are tracked, resumed, spread over workers and tuned."""
