"""What a page's names stand for, and the values that its givens lead to."""
