"""A session's note: what it holds, how it is read, and what each event writes in it."""
