"""From an instructor's files to submissions."""
