"""The gate that keeps transcripts, secrets and memory files out of the wiki."""
