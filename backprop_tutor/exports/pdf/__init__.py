"""Worksheets and keys, typeset by Typst."""
