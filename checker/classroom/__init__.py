"""Grades a class: from an LMS download, through nbgrader's gradebook, to feedback and uploaded grades.

Each of `updating`, `lms`, `pages`, `gradebook`, `runners`, `assignments` and `submission` imports only those after it.
nbgrader comes in through `plugins` and `autograding`, and Gradescope through `autograder`.
"""
