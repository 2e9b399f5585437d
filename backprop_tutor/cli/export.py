def export() -> None:
    """Write a question set."""
