"""Compiled searches over plain arrays of prices. They know neither scores nor audio."""
