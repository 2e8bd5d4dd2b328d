"""What runs inside the student's own notebook: the verbs, the `%%observe` magic and the cell hooks."""
