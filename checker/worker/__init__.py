"""Runs student code in a process of its own, where it may crash, hang or flood at no cost to the caller."""
