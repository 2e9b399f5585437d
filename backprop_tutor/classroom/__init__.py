"""Reading a class's answers from a spreadsheet, and marking them."""
