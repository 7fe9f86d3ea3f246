"""Where records come from: JSON text, SQLite, git and folders."""
