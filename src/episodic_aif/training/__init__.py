"""Lightning modules: a network, its free-energy loss and its optimiser."""
