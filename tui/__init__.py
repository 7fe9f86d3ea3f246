"""The terminal UI. It shows what a case says and analyses nothing itself."""
