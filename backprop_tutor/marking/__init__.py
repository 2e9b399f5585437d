"""Verdicts and diagnosis."""
