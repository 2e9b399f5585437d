"""What each statement claims, and whether it is right."""
