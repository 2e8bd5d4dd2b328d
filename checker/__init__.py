"""Graded lessons on CUDA memory mistakes."""
