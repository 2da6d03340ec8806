"""Taking text out of memory for good.

There are three ways in: `forget` erases what was named, `prune` erases what is old, and `replay`
erases what another machine has erased. The other modules know where the text is: `copies` finds
the files, `kinds` and `turns` erase each kind of item, `dependents` what was made of it, and
`views` clears the inboxes, with `erased_text` for the lines that a person has edited.
"""
