"""The steps of a graph in whole vectors and matrices."""
