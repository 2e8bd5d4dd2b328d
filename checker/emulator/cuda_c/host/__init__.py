"""Rewrites the IR of a program's host code, so that it checks its accesses and says where it is."""
