"""Text that says nothing of the question, and would make unrelated tickets match.

The patterns go into a bundle's manifest, where Go reads them, so they keep to what RE2 and Python's `re` share.
Each in turn is replaced by a space wherever it matches.
"""

import re
from collections.abc import Sequence

MAIL_PREFIX = r"(?:re|fwd?|aw|wg|sv|vs|tr|rv|antw|external|ext|urgent|subject|automatic reply)(?:\[\d+\])? ?:"
# A tag may be followed by a numbered label of the same template, as in "[Desk UI] Phase 2:".
TAG = r"(?:\[[^\]\n]{1,40}\]|【[^】\n]{1,40}】|\*\*+ ?\w+ ?\*\*+)(?: *[a-z]+ #?\d{1,2}:)?"
TICKET_NUMBER = r"(?:ticket|case|request) ?#? ?\d+ ?[:-]"
PLACEHOLDER = r"[(<]?(?:no subject|no title|untitled|none|n/a|help|question|support request)[)>]?[.!?]*[ \t\r]*(?:\n|$)"
SALUTATION = r"(?:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day))"
ADDRESSEE = r"(?:there|all|everyone|everybody|folks|guys|team|support|customer|service|sir|or|madam)"
# A name is told from the question's first words by the end of its line.
GREETING = (
    rf"{SALUTATION}(?:(?: {ADDRESSEE})* ?(?:[,.!:]+|$)|(?: [\w.'-]+){{1,2}},[ \t\r]*\n|(?: {ADDRESSEE})*[ \t\r]*\n)"
)
PLEASANTRY = (
    r"(?:i )?hope (?:you(?: are|'re)|this \w+ finds you|this finds you|all is)(?: all| doing)* (?:well|fine)[,.!]*"
)
THANKS = (
    r"(?:many )?(?:thanks|thank you)(?: (?:so|very) much| a lot)?(?: in advance| for (?:your|any|the) (?:help|time))*"
)
FAREWELL = rf"(?:(?:best|kind|warm|many) )?(?:regards|wishes)|sincerely|cheers|best|{THANKS}"
SENT_FROM = r"sent from my \w+(?: \w+)?"

BOILERPLATE = (
    rf"(?i)^(?:\s*(?:{MAIL_PREFIX}|{TICKET_NUMBER}|{TAG}))+",
    rf"(?i)^\s*{PLACEHOLDER}",
    rf"(?i)(?:^|\n)[ \t]*{GREETING}",
    rf"(?i)\b{PLEASANTRY}",
    rf"(?i)\b{SENT_FROM}\s*$",
    # A signature is up to three short lines after a farewell on a line of its own.
    rf"(?i)\n[ \t]*(?:{FAREWELL})[,.!]*(?:[ \t\r]*\n\s*[^\n?]{{1,40}}){{0,3}}\s*$",
    rf"(?i)(?:^\s*|\B\s+){THANKS}[.!]*\s*$",
)


def without(patterns: Sequence[str], text: str) -> str:
    for pattern in patterns:
        text = re.sub(pattern, " ", text, flags=re.ASCII)
    return text.strip(" \t\r\n")
