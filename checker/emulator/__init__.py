"""Runs PyCUDA programs and CUDA C++ on a CPU, and records what they do as events."""
