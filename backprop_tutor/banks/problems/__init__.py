"""Problem files: networks, graphs and update rules, read and written."""
