"""A session note: what it holds, how it is read, and how events are folded into it."""
