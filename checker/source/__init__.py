"""Where things are in the student's files and cells."""
