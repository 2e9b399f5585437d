"""What a question is made of, and the working and hints that go with it."""
