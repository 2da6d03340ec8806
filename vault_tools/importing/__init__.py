"""Reading past sessions from the clients' own transcripts."""
