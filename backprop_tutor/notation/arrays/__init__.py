"""Formulas in vectors and matrices, as formulas for their entries."""
