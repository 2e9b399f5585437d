"""Workings for networks, expression graphs and update rules."""
