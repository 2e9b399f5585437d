"""Pieces that several topics draw on."""
