"""Scripts that measure the library. Each is run from the project's root and writes a file of `data/results/`."""
