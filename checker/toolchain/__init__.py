"""Stand-ins for nvcc, GCC and their kin, so that a course's own build files compile for the emulator.

A build starts hundreds of them, so each module here imports the compiler only when it has something to compile.
"""
