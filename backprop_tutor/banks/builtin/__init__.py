"""The questions and words that come with the tutor, and how they are dealt."""
