"""LangGraph's checkpoints, from packed rows to events."""
