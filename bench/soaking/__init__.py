"""The parts of `bench/soak`. They run inside its namespaces, so their addresses are fixed."""
