"""The harness behind `benchmarks/run`."""
