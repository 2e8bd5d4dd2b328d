"""Grades a class: from an LMS download, through nbgrader's gradebook, to feedback and uploaded grades."""
