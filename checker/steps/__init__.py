"""Shows why: where a wrong value came from, and a viewer that steps through a run.

An ordinary run records nothing. Runs are deterministic, so a failed one is simply made again with a recorder.
"""
