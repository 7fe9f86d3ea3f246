"""The memory protocol: search before each action, a write-ahead note before each task, a log after each conversation."""
