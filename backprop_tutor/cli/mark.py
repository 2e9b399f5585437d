def mark() -> None:
    """Mark a class."""
