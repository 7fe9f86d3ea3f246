"""What the dialects of conversations share: the parts of a message, and who had read what."""
