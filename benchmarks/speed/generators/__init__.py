"""Generators of the benchmark's inputs. The same arguments always give the same bytes."""
