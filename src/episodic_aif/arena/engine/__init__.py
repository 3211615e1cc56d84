"""Physics, camera and rules: the compiled kernel."""
