"""Evidence prices a score event at an audio frame."""
