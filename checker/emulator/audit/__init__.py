"""Logs what a program asks of the device, so that a process which has run none of its host code can do it again."""
