"""What authors write in prose: LaTeX, and Markdown's bold and code."""
