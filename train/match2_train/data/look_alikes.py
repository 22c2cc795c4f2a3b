"""Makes pairs of real titles and small edits of them, with and without the same meaning.

In the model-written pairs the smallest edit is nearly always the one that changes the meaning. These teach otherwise.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator

from .corpus import words
from .shortlists import Shortlist, pair

# Swapping the words on either side changes the meaning around the first kind, and not around the second.
DIRECTED = ("to", "into", "from", "than", "in", "inside", "over", "before", "after", "on", "as", "with", "by", "for")
UNDIRECTED = ("and", "or", "vs", "vs.", "versus")
ARTICLE = r"(?:(?:an?|the|my) )?"
AROUND = re.compile(rf"\b(\w{{3,}}) ({'|'.join(map(re.escape, DIRECTED + UNDIRECTED))}) ({ARTICLE})(\w{{3,}})\b")
COMMONEST_WORDS = 150  # of the titles; they are seldom the things that a question is about
SWAPS_PER_WORD = 120

# Both lists are model-written.
SAME = """how do i/how can i, how to/how do i, how do you/how does one, what is/what's, can i/is it possible to,
a/the, my/the, my/our, i/we, should i/do i have to, delete/remove, change/modify, create/make, get/obtain, find/locate,
start/begin, buy/purchase, choose/pick, fix/repair, show/display, big/large, quick/fast, problem/issue, way/method,
need/require, allow/permit, enable/turn on, disable/turn off, check/verify, good/decent, company/business, cost/price,
picture/image, folder/directory, app/application, help/assist, use/utilize, stop/halt, add/append, run/execute,
cannot/can't, not working/broken, which/what, why does/how come, customers/clients, build/construct, error/failure,
get/retrieve, update/upgrade, cancel/terminate, log in/sign in, set up/configure, keep/retain, reduce/lower"""
OPPOSITE = """enable/disable, add/remove, create/delete, start/stop, open/close, show/hide, install/uninstall, on/off,
increase/decrease, import/export, upload/download, buy/sell, before/after, with/without, first/last, read/write,
allow/block, encode/decode, encrypt/decrypt, lock/unlock, connect/disconnect, send/receive, input/output, min/max,
minimum/maximum, hire/fire, best/worst, more/less, high/low, large/small, left/right, old/new, public/private,
push/pull, split/merge, get/set, join/leave, accept/reject, subscribe/unsubscribe, activate/deactivate, login/logout,
log in/log out, advantages/disadvantages, pros/cons, should/should not, is/is not, does/does not, why/when, who/where,
how much/how long, when/where, why/how, horizontal/vertical, client/server, local/remote, good/bad, save/load"""
EDITS_PER_PHRASE = 8


def swaps(titles: list[str]) -> Iterator[Shortlist]:
    """Swaps two words, as in "string to date" and "date to string"."""
    counts = Counter(word for title in titles for word in words(title))
    common, made = {word for word, _ in counts.most_common(COMMONEST_WORDS)}, Counter[str]()
    for title in titles:
        if not (found := AROUND.search(title)) or common & {found[1].lower(), found[4].lower()} or found[1] == found[4]:
            continue
        made[found[2]] += 1
        if made[found[2]] <= SWAPS_PER_WORD * (3 if found[2] in ("to", "and") else 1):
            swapped = title[: found.start()] + found.expand(r"\4 \2 \3\1") + title[found.end() :]
            yield pair(swapped, title, "", found[2] in UNDIRECTED)


def replacements(titles: list[str], rng: random.Random) -> Iterator[Shortlist]:
    """Puts a synonym or an opposite in a word's place, makes a typing error, or changes nothing."""
    spaced = [f" {title.lower()} " for title in titles]
    for phrases, duplicate in ((SAME, True), (OPPOSITE, False)):
        for one, other in (both.strip().split("/") for both in phrases.split(",")):
            for old, new in ((f" {one} ", f" {other} "), (f" {other} ", f" {one} ")):
                having = [title for title in spaced if old in title and new not in title]
                for title in rng.sample(having, min(len(having), EDITS_PER_PHRASE)):
                    yield pair(title.replace(old, new, 1).strip(), title.strip(), "", duplicate)
    for i, title in enumerate(titles[: len(titles) // 100]):
        lost = rng.randrange(len(title))
        yield pair(title[:lost] + title[lost + 1 :] if i % 2 else title, title, "", True)
