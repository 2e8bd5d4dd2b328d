"""Says how a faulty thread came to its mistake, by interpreting that one thread again after the launch.

So a launch with no fault pays nothing, and a program is never run twice.
"""
