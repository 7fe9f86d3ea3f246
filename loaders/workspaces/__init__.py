"""Markdown workspaces: files to entries, and the entries' versions to events."""
