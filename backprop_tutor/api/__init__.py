"""The interface for Python, which the command line uses too."""
