"""Makes pairs of real titles and small edits of them, with and without the same meaning.

In the model-written pairs the smallest edit is nearly always the one that changes the meaning. These teach otherwise.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator

from .corpus import words
from .noise import FOR_TRAINING, with_typos
from .shortlists import Shortlist, pair

# Swapping the words on either side changes the meaning around the first kind, and not around the second.
DIRECTED = ("to", "into", "from", "than", "in", "inside", "over", "before", "after", "on", "as", "with", "by", "for")
UNDIRECTED = ("and", "or", "vs", "vs.", "versus")
ARTICLE = r"(?:(?:an?|the|my) )?"
AROUND = re.compile(rf"\b(\w{{3,}}) ({'|'.join(map(re.escape, DIRECTED + UNDIRECTED))}) ({ARTICLE})(\w{{3,}})\b")
COMMONEST_WORDS = 50  # of the titles; they are seldom the things that a question is about
SWAPS_PER_WORD = 150

# These lists are model-written.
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
SIBLINGS = """windows/linux/mac/ubuntu/debian/android/ios, python/java/javascript/php/ruby/rust/c#/c++/perl,
chrome/firefox/safari/edge, mysql/postgresql/sqlite/oracle/mongodb, json/xml/csv/yaml/pdf, git/svn/mercurial,
string/integer/float/array/date, email/phone/address/password/username, invoice/order/refund/payment/subscription,
desktop/mobile/web/tablet, audio/video/image/text, daily/weekly/monthly/yearly, usa/canada/germany/india/china/japan,
keyboard/mouse/monitor/printer/camera, height/width/color/size, row/column/table/index, dog/cat/horse/bird"""
# Around a number: those that make it another question, and those that do not.
TELLING_NUMBERS = ("error {}", "(code {})", "status {}", "in version {}", "- exit code {}", "E{}", "HTTP {}", "v{}")
INCIDENTAL_NUMBERS = ("(order {})", "ticket #{}", "ref. {}", "[case {}]", "for account {}", "id={}")
TOPIC_TAGS = ("bug", "question", "help", "solved", "urgent", "issue", "external", "support")
PREFIXES = ("SV:", "TR:", "R:", "[EXTERNAL]", "Subject:", "Urgent:", "Question:", "Help!", "[Solved]", "Ticket #4711:")
SIGNATURES = ("Sent from my {}", "Sent from my iPhone", "Regards,\nThe {} team", "Get {} for Android", "--\n{} Ltd")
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
    """Puts a synonym, an opposite or another thing of the same kind in a word's place."""
    spaced = [f" {title.lower()} " for title in titles]
    for phrases, duplicate in ((SAME, True), (OPPOSITE, False), (SIBLINGS, False)):
        for group in groups(phrases):
            for old in group:
                having = [title for title in spaced if f" {old} " in title]
                for title in rng.sample(having, min(len(having), EDITS_PER_PHRASE)):
                    if (new := rng.choice([phrase for phrase in group if phrase != old])) not in title:
                        yield pair(title.replace(f" {old} ", f" {new} ", 1).strip(), title.strip(), "", duplicate)


def slips(titles: list[str], rng: random.Random) -> Iterator[Shortlist]:
    """Pairs each title with itself, mostly with typos."""
    for i, title in enumerate(titles):
        yield pair(with_typos(title, rng) if i % 5 else title, title, "", True)


def short_slips(titles: list[str], rng: random.Random) -> Iterator[Shortlist]:
    """The same for a title's last few words, where one typo changes most of what an encoder sees."""
    return slips([" ".join(title.split()[-rng.randint(2, 4) :]) for title in titles], rng)


def padded(titles: list[str], rng: random.Random) -> Iterator[Shortlist]:
    """Pairs each title with itself and a prefix, a greeting or a closing, on either side."""
    for title in titles:
        greeting, closing, prefix = map(rng.choice, (FOR_TRAINING.greetings, FOR_TRAINING.closings, PREFIXES))
        if rng.random() < 0.4:  # A signature may name anything, such as a product or a department.
            closing = rng.choice(SIGNATURES).format(rng.choice(rng.choice(titles).split()).strip("?").title())
        forms = f"{title}\n\n{closing}", f"{greeting}\n{title}", f"{prefix} {title}", FOR_TRAINING.around(title, rng)
        query, question = rng.sample([title, rng.choice([forms[0], *forms])], 2)
        yield pair(query, question, "", True)


def groups(phrases: str) -> list[list[str]]:
    return [group.strip().split("/") for group in phrases.split(",")]


def additions(titles: list[str], rng: random.Random) -> Iterator[Shortlist]:
    """Adds two tags or two numbers to one title."""
    for i, title in enumerate(titles):
        tag, duplicate = rng.choice(["[{}]", "{}:", "({})"]), i % 2 == 0
        if i % 4 < 2:
            one, two = rng.sample(TOPIC_TAGS if duplicate else rng.choice(groups(SIBLINGS)), 2)
            edited = [f"{tag.format(word.title())} {title}" for word in (one, two)]
        else:
            form, before = rng.choice(INCIDENTAL_NUMBERS if duplicate else TELLING_NUMBERS), rng.random() < 0.3
            numbers = [form.format(n) for n in rng.sample(range(10**4, 10**8) if duplicate else range(1, 1100), 2)]
            edited = [f"{number}: {title}" if before else f"{title} {number}" for number in numbers]
        yield pair(edited[0], edited[1], "", duplicate)
