"""What counts as a rule: feedback that outlasts its task.

`is_rule` is the one definition. The queue offers what it accepts, and the block hands that to
unrelated work until a person has decided on it.
"""

from vault_tools.capture.feedback import scope
from vault_tools.memory.candidates import RARE, Candidate
from vault_tools.work import wording

RECURRING = 2  # Said in so many sessions, even a one-off correction is a rule.


def is_rule(candidate: Candidate) -> bool:
    """Return whether feedback is worded to last, or names a subject and recurs across sessions."""
    if candidate.kind == "validation" or candidate.review == RARE:
        return False
    if wording.is_for_the_moment(candidate.text) or scope.is_no_lasting_wish(candidate.text):
        return False
    if scope.outlasts(candidate.kind, candidate.text):
        return True
    return candidate.session_count >= RECURRING and scope.names_a_subject(candidate.text)


def is_worth_review(candidate: Candidate) -> bool:
    """Return whether feedback is a rule, or approves of something in words that say what."""
    if candidate.kind == "validation":
        return scope.outlasts(candidate.kind, candidate.text)
    return is_rule(candidate)
