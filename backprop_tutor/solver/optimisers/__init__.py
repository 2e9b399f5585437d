"""The update rules. Each entry has its steps, its words and its slips."""
