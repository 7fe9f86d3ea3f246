"""Events, the causal graph, claims and everything concluded from them. No I/O."""
