"""The one reading of sessions as work: tasks, threads, goals, failures, decisions and trunks."""
