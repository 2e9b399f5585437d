"""Reading a class's answers from the files that an instructor has, and marking them."""
