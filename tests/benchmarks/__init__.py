"""Benchmarks, not tests: `python -m tests.benchmarks --help`. docs/speed.md gives the method."""
