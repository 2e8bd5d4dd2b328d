"""Decides whether an answer is right. Inputs are made and outputs compared here, outside the worker."""
