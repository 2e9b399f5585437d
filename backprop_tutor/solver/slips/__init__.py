"""The wrong formulas that a step's operations give it."""
