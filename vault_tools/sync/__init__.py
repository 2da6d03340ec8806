"""One memory on several machines, through any private git remote. Start with `run.py`.

`run` fetches through `repository`, and has `transfer` merge what arrived and find what to send.
`layout` says what the remote holds, and `local` how the store's files map to that. `purge.now` is
for whoever has erased something.
"""
