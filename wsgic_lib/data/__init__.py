"""From files to records, and from photos to cached features."""
