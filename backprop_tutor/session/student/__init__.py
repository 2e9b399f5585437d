"""What is known of the student: the history, and all that is derived from it."""
