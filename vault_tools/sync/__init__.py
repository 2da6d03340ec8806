"""One memory on several machines, through any private git remote. Start with `run.py`.

`run` fetches through `repository`, has `receiving` merge what came, and `sending` find the rest.
`layout` says what the remote holds, and `local` how the store's files map to that. `purge.now` is
for whoever has erased something.
"""
