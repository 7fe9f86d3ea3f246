"""The speed benchmark; see docs/performance.md."""
