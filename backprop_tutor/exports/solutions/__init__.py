"""What `solve` and `check` give to scripts and notebooks."""
