"""Text that says nothing of the question, and would make unrelated tickets match.

The patterns go into a bundle's manifest, where Go reads them, so they keep to what RE2 and Python's `re` share.
Each in turn is replaced by a space wherever it matches. In doubt they leave a text alone.
"""

import re
from collections.abc import Sequence

LINE_END = r"[ \t\r]*(?:\n|$)"
MAIL_PREFIX = r"(?:re|fwd?|aw|wg|sv|vs|tr|rv|antw|external|ext|urgent|subject|automatic reply)(?:\[\d+\])? ?:"
TICKET = r"(?:ticket|case|request) ?#? ?\d+"
TICKET_NUMBER = rf"{TICKET} ?(?::|- )|\[(?:{TICKET}|#\d+)\]"
# Brackets with digits may hold an error code, and longer ones the question itself.
TAG = r"\[[^\]\s\d]{1,20}(?: [^\]\s\d]{1,20}){0,2}\]|【[^】\n]{1,10}】|\*\*+ ?(?:external|spam|urgent) ?\*\*+"
STAGE = r"(?:phase|stage|step|part|sprint) #?\d{1,2}:"  # as in "[Desk UI] Phase 2:"
PLEA = r"(?:please |need |i need )?help(?: me| please| needed)?"
PLACEHOLDER = rf"[(<]?(?:no subject|no title|untitled|none|n/a|question|problem|support request|{PLEA})[)>]?[.!?]*"
SALUTATION = r"(?:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day))"
ADDRESSEES = r"(?: (?:there|all|everyone|everybody|folks|guys|team|support|customer|service|sir|or|madam))*"
# A name is told from the question's first words by the end of its line.
GREETING = rf"{SALUTATION}(?:{ADDRESSEES}(?: ?[,.!:]+|{LINE_END})|(?: [\w.'-]+){{1,2}},{LINE_END})"
PLEASANTRY = r"(?:i )?hope (?:you are|you're|this (?:\w+ )?finds you|all is)(?: all| doing)* (?:well|fine)[,.!]*"
THANKS = r"(?:many )?(?:thanks|thank you)(?: (?:so|very) much| a lot)?(?: in advance| for (?:your|any|the) help)*"
FAREWELL = rf"(?:(?:best|kind|warm|many) )?(?:regards|wishes)|sincerely|cheers|best|{THANKS}"
SIGNATURE_LINE = r"(?:\S{1,40} ){0,3}\S{0,40}[^\s.!?]"  # a few words that are no sentence
SENT_FROM = r"sent from my (?:iphone|ipad|phone|mobile|android|samsung|galaxy)(?: \w+)?"
SENTENCE_START = r"(?:^\s*|\n\s*|\B )"  # \B holds between a punctuation mark and a space

BOILERPLATE = (
    rf"(?i)^(?:\s*(?:{MAIL_PREFIX}|{TICKET_NUMBER}|(?:{TAG})(?: *{STAGE})?))+",
    rf"(?i)^\s*{PLACEHOLDER}{LINE_END}",
    rf"(?i)(?:^|\n)[ \t]*{GREETING}",
    rf"(?i)\b{PLEASANTRY}",
    rf"(?i){SENTENCE_START}{SENT_FROM}\s*$",
    rf"(?i)\n[ \t]*(?:{FAREWELL})[,.!]*(?:[ \t\r]*\n\s*{SIGNATURE_LINE}){{0,3}}\s*$",
    rf"(?i){SENTENCE_START}{THANKS}[.!]*\s*$",
)


def without(patterns: Sequence[str], text: str) -> str:
    for pattern in patterns:
        text = re.sub(pattern, " ", text, flags=re.ASCII)
    return text.strip(" \t\r\n")
