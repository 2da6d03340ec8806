"""What counts as a rule: feedback that outlasts its task.

`is_rule` is the one definition. The queue offers what it accepts, and the block hands that to
unrelated work until a person has decided on it.
"""

from vault_tools.capture.feedback import scope
from vault_tools.memory.candidates import Candidate
from vault_tools.work import wording

REPEATED = 2  # Said this often, even a one-off correction is a rule.


def is_rule(candidate: Candidate) -> bool:
    """Return whether feedback is worded to last, or names a subject and had to be said again."""
    if candidate.kind == "validation" or wording.is_for_the_moment(candidate.text):
        return False
    if scope.outlasts(candidate.kind, candidate.text):
        return True
    return candidate.count >= REPEATED and scope.names_a_subject(candidate.text)


def is_worth_review(candidate: Candidate) -> bool:
    """Return whether feedback is a rule, or approves of something in words that say what."""
    if candidate.kind == "validation":
        return scope.outlasts(candidate.kind, candidate.text)
    return is_rule(candidate)
