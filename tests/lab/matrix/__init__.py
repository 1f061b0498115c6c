"""The sabotage matrix: the set-ups in batches/, and what runs them on a guest. See docs/sabotage-matrix.md."""
