"""Files, paths, git, processes, the clock and errors. Nothing here knows about memory."""
