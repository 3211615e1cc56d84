"""What the navigator believes, inferred from its memories and the present frame."""
