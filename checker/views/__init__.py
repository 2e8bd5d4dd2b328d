"""Findings, runs and verdicts as terminal text, notebook HTML and JSON."""
