"""One file has several names on macOS and Windows: in any letter case, and in two forms of accents.

`realpath` follows links, but on macOS it keeps the rest of a name as it was typed.
"""

import os

from vault_tools.system import files


def composed(name: str) -> str:
    """With each accented letter as one character. macOS may store it as two."""
    if name.isascii():
        return name
    import unicodedata

    return unicodedata.normalize("NFC", name)


def folded(path: str) -> str:
    """The same for every spelling."""
    return composed(path).lower()


def same(one: str, other: str) -> bool:
    """Do two real paths name one file? Only the disk knows whether letter case counts."""
    if one == other:
        return True
    try:
        return folded(one) == folded(other) and os.path.samefile(one, other)
    except OSError:
        return False


def below(folder: str, path: str) -> str:
    """A real path as named from a folder, with slashes; nothing if it is not inside."""
    folder = folder.rstrip(os.sep)
    names, depth = path.split(os.sep), folder.count(os.sep) + 1
    return "/".join(names[depth:]) if same(os.sep.join(names[:depth]), folder) else ""


def as_git_does(root: str, path: str) -> str:
    """A path from the root, in the letter case and the form of accents that git reports."""
    spelled: list[str] = []
    for name in path.split("/"):
        spelled.append(_in_folder(os.path.join(root, *spelled), name))
    return "/".join(spelled)


def _in_folder(folder: str, name: str) -> str:
    names = files.names(folder)
    if name not in names:
        name = next((other for other in names if folded(other) == folded(name)), name)
    # Where the disk takes both forms for one name, git reports the composed one.
    if composed(name) not in names and os.path.exists(os.path.join(folder, composed(name))):
        return composed(name)
    return name
