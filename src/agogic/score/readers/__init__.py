"""A reader for each score format, and what the readers share."""
