"""Benchmarks. Each goes through HTTP with Keystone tokens, beside its baseline in the same run."""
