"""Taking text out of memory for good: `forget`, `prune`, and what another machine has erased."""
