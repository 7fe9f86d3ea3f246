"""What the detectors ask of a claim: what it rests on, whether it is a guess, and where it went."""
