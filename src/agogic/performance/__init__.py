"""What was played, as pitch and onset posteriorgrams."""
