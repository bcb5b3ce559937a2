"""`aligned`, our own model: words and patches meet in CLIP's space, and still no box is seen."""
