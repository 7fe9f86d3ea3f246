"""The memory protocol: search before each action, a note before each task, a log after each conversation."""
