"""The resume block: what it says, how it fits its budget, and when an agent gets it."""
