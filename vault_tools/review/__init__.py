"""A person's decisions on what waits: in the inbox note or at a terminal, and erasing."""
