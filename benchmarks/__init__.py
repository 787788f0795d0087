"""Speed and memory targets. Run `python -m benchmarks [topic ...]` on a quiet machine."""
