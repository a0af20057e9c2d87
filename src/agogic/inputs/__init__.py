"""What an alignment is made from: the options, the anchors, and the score and recording, read when needed."""
