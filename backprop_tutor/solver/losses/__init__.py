"""A network's losses. Each entry has its value, its slope, its words and its slips."""
