"""Checking a page of someone's own working. Start at checking.py."""
