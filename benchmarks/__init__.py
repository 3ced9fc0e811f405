"""Side-by-side timings: `python -m benchmarks`. The method is in docs/performance.md."""
