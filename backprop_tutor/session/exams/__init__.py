"""Mock exams, and papers that are handed in."""
