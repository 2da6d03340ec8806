"""Which files the lint judges, and which findings the settings excuse.

Paths are named from the root. Git, the disk and the settings may each spell one differently.
"""

import os
import re
from fnmatch import fnmatchcase
from itertools import accumulate

from vault_tools.settings import Settings
from vault_tools.system import files, git
from vault_tools.system.spelling import folded
from vault_tools.vault import STORE, Vault, is_hidden, is_outside
from vault_tools.wiki.lint.findings import Finding

# Anything else is an attachment.
TEXT = (
    "md", "markdown", "mdx", "mkd", "mdown", "qmd", "rmd", "txt", "text", "rst", "org", "adoc",
    "canvas", "json", "jsonl", "ndjson", "log", "chat", "html", "htm", "yaml", "yml", "env", "pem",
)  # fmt: skip
KEEP_OUT = "keep it out of the wiki, or summarise it in your own words"
# The group is the folder that Obsidian has open.
_BACKED_UP = re.compile(r"(?s)(|.*?/)(?:\.trash/.+|\.obsidian/plugins/[^/]+/data\.json)")


def is_text(path: str) -> bool:
    suffix = os.path.splitext(path)[1][1:].lower()
    is_suffix = suffix.isalnum() and not suffix.isdecimal()  # Not so in "Chat with GPT-4.1".
    return (suffix in TEXT or not is_suffix) and not files.is_sidecar(path)


class Scope:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        # If the wiki is a link, git knows its files by the folder that it leads to.
        self.folder = vault.relative(os.path.realpath(os.path.join(vault.root, vault.wiki)))
        names = {folded(vault.wiki), folded(self.folder)}
        self._prefixes = tuple("" if name == "." else f"{name}/" for name in names)
        self._inbox = folded(vault.in_wiki(vault.settings.inbox))

    def holds(self, path: str) -> bool:
        return folded(path).startswith(self._prefixes) and not is_outside(path)

    def lies_in(self, folder: str) -> bool:
        """Is the wiki that folder, or inside it? Its name ends in a slash, or is empty."""
        return any(prefix.startswith(folded(folder)) for prefix in self._prefixes)

    def is_note(self, path: str) -> bool:
        return self.holds(path) and is_text(path) and not is_hidden(path)

    def judges(self, path: str) -> bool:
        return self.is_note(path) or self.is_backed_up(path)

    def meets(self, folder: str) -> bool:
        """Could a folder hold notes of the wiki?"""
        inside = self.holds(f"{folder}/") and not is_hidden(f"{folder}/")
        return inside or self.lies_in(f"{folder}/")

    def is_backed_up(self, path: str) -> bool:
        """Is it a plugin's settings or a deleted note? A vault's backup commits those too."""
        match = _BACKED_UP.fullmatch(path)
        if not match or not is_text(path):
            return False
        return self.holds(path) or self.lies_in(match[1])

    def misplaced(self, path: str) -> Finding | None:
        if path.partition("/")[0].lower() == STORE:
            message = f"memory is private to this clone; run `git rm -r --cached {STORE}`"
            return Finding(path, 1, "memory-file", "error", message)
        if folded(path) == self._inbox:
            from vault_tools.wiki.lint import rules

            return Finding(path, 1, "inbox", "error", rules.INBOX_MESSAGE)
        return None

    def folders_down(self) -> list[str]:
        """Each folder from below the root to the wiki itself."""
        return (
            list(accumulate(self.folder.split("/"), "{}/{}".format)) if self.folder != "." else []
        )

    def other_repository(self) -> str:
        """The submodule or nested repository that holds the whole wiki, if one does."""
        return git.other_repository(self.vault, self.folder)

    def settled(self, chosen: Settings, path: str, findings: list[Finding]) -> list[Finding]:
        """A file's findings, less the excused ones, and each with a remedy that works here."""
        kept = (finding for finding in findings if not self._excuses(chosen, path, finding))
        return [self._workable(path, finding) for finding in kept]

    def _workable(self, path: str, finding: Finding) -> Finding:
        if finding.fixable and not self.is_note(path):
            return finding.advising(KEEP_OUT)._replace(fixable=False)
        if finding.fixable and not self.vault.ready:
            return finding.advising(
                "move it out of the wiki, or run `vault-memory init` and then "
                "`vault-memory lint --fix` to move it into memory"
            )
        return finding

    def _excuses(self, chosen: Settings, path: str, finding: Finding) -> bool:
        """`secret:GLOB` excuses secrets. A plain glob excuses the rest, but for private files."""
        if finding.rule == "project-size" and finding.severity == "warning":
            return folded(path) != folded(self.vault.in_wiki("PROJECT.md"))
        only_warns = finding.rule == "memory-link" and finding.severity == "warning"
        if only_warns or finding.rule in ("memory-file", "inbox"):
            return False
        return any(
            self._matches(path, entry.removeprefix("secret:"))
            for entry in chosen.lint_allow
            if entry.startswith("secret:") == (finding.rule == "secret")
        )

    def _matches(self, path: str, entry: str) -> bool:
        """A glob starts from the root or the wiki, and takes in what is under a folder."""
        glob = entry.strip().replace("\\", "/").removeprefix("./").strip("/")
        starts = {glob, self.vault.in_wiki(glob), glob.replace("**/", "")}
        return any(
            fnmatchcase(folded(path), folded(start) + end) for start in starts for end in ("", "/*")
        )
