"""Sets, handouts and hand-in files: questions that carry their own numbers."""
