"""Grades a class: from an LMS download, through nbgrader's gradebook, to feedback and uploaded grades.

Each of `updating`, `lms`, `pages`, `gradebook` and `submission` imports only those after it. `plugins` and `autograder`
are where nbgrader and Gradescope come in.
"""
