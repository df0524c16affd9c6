"""Replaying a workload through the real use cases, under stock Blazar's rules and under ours."""
