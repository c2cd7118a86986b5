"""The benchmarks that need `training`, which `evals` may not import."""
