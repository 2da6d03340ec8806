"""One memory on several machines, through any private git remote. Start with `run.py`."""
