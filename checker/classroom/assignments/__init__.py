"""An assignment that is handed in as source files: a folder with a skeleton, data, `solution/` and `assignment.toml`.

Nothing here needs nbgrader, so students and Gradescope use the same code as `pitfalls grade`.
"""
