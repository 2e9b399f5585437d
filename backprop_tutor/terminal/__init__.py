"""Screens, diagrams, plots and the prompt."""
