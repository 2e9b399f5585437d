"""What is shown, and in what order, whether on a terminal or in a notebook."""
