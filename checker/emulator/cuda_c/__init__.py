"""The front end for whole CUDA C programs: builds one, runs its host code under checks, and serves the runtime API."""
