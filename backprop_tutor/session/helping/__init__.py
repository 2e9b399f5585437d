"""Answering a student's words, from the working alone."""
