"""Align a music score with a recording."""
