"""Practice and exams on a screen. Start at view.py."""
