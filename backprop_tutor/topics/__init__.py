"""The question generators, one module per topic."""
