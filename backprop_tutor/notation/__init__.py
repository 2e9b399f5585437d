"""Reading and printing maths."""
