"""A person's decisions on what waits: the inbox note, its ticks, and undoing a step."""
