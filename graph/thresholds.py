"""Tuned numbers that several modules share. A number that one module uses is at the top of that module."""

# In an event of at most this many claims, a match with any one of them is unlikely to be chance.
SHORT_EVENT_CLAIMS = 16
# In a run of at most this many messages and related results, log order is good evidence of who read what.
SHORT_RUN_REPORTS = 9

# The similarity from which two statements are about the same thing, though they may disagree about it.
MATCH_THRESHOLD = 0.45
# The similarity from which one statement is the other said again.
RESTATEMENT_THRESHOLD = 0.6
# The term weight of two shared words, or two pairs of Chinese characters. One shared word is often chance.
SIGNIFICANT_OVERLAP = 1.5

# How many events back a source is sought when the log does not show that it was read: about a dozen tool calls.
RECENT_EVENTS = 24
# How many terms after a negation it governs.
NEGATION_SCOPE = 3
# A statement of at most this many terms, such as a field with its label, says too little to tell what it is about.
FEW_TERMS = 2
# Among more values than this, some arithmetic gives almost any number.
FEW_VALUES = 8
