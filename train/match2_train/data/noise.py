"""Spoils texts as people and their mail programs do. The sentences are model-written."""

import random
import re
from typing import NamedTuple

SMALL_TALK = (
    "I am sorry to bother you with this, and I know that you must be very busy at this time of the year.",
    "This is the first time that I have written here, so please bear with me.",
    "A colleague suggested that I get in touch, since nobody in our office could tell me.",
    "I have looked through the help pages and searched the forum, but I could not find anything that fits.",
    "We have been with you for about six years now, and on the whole we have been very happy.",
    "Apologies in advance if this has been asked before or if this is the wrong place.",
    "English is not my first language, so please excuse any mistakes.",
    "I meant to write last week, but things have been hectic at home and at work.",
    "Let me first say how much I appreciate everything that your team does.",
    "I tried to call this morning, but the line was busy and I gave up after twenty minutes.",
    "My manager has asked me to follow this up before our meeting on Thursday.",
    "I am not a very technical person, so a simple explanation would be welcome.",
    "To give you some background, I work for a small family business with a dozen people.",
    "It is probably something obvious that I am overlooking.",
    "I only came back from holiday yesterday and am still catching up on my messages.",
    "There is no great hurry, although it would be nice to hear back by the end of the week.",
    "Please forward this to the right person if it is not your department.",
    "I am writing on behalf of my mother, who does not like to use the computer.",
    "Last time I got in touch, the person who helped me was friendly and very quick.",
    "I will try to keep this short, but I want to give you the whole picture.",
    "I took over from my predecessor only recently, and there were hardly any notes.",
    "A friend recommended you to me a while ago, and I have told others about you since.",
    "You can reach me by mail at any time, or by phone in the afternoon.",
    "I have been putting this off for a while because I thought I could work it out myself.",
    "The weather here has been dreadful, so I finally have time to go through my list.",
    "Just so you know, I have copied in two of my colleagues who are interested as well.",
    "I read your newsletter every month and always find something useful in it.",
    "Forgive the long message, but I thought too much detail was better than too little.",
    "We moved to a new building in the spring, and everything is still a bit chaotic.",
    "I asked around, and everybody told me something different.",
    "Anyway, I had better get to the point.",
    "I do hope that somebody there can point me in the right direction.",
)
GREETINGS = (
    "Hi,", "Hi all,", "Hello,", "Hello everyone!", "Dear Sir or Madam,", "Dear team,", "Hey guys", "Good afternoon,",
    "To whom it may concern,", "Hi there, I hope you are well.", "Greetings.", "Quick question:", "Newbie here.",
    "CAUTION: This email came from outside your organization. Do not open attachments unless you know the sender.",
    "Dear help desk,", "Good evening, folks.", "Hi, apologies for the silly question.", "Hey, happy Friday!",
)  # fmt: skip
CLOSINGS = (
    "Thanks!", "Thank you in advance.", "Best regards,\nThe purchasing department", "Cheers", "Sent from my phone",
    "Any help is appreciated.", "Sincerely,\nOffice manager\nTel. 555 0100 | www.example.com", "Please help!!",
    "If you received this email in error, please tell the sender and delete it. It may hold privileged information.",
    "Looking forward to your reply.", "Best wishes from all of us in Sales", "Any ideas?", "Have a nice day :)",
    "Please consider the environment before printing this email.",
    "Many thanks,\nCustomer care, Example Inc.", "Yours faithfully", "Get the mail app for your tablet", "TIA",
)  # fmt: skip
VOWELS, CONSONANTS = "aeiou", "bcdfghjklmnpqrstvwxyz"


class Wrapping(NamedTuple):
    greetings: tuple[str, ...]
    small_talk: tuple[str, ...]
    closings: tuple[str, ...]

    def around(self, question: str, rng: random.Random) -> str:
        talk = rng.sample(self.small_talk, rng.choice([0, 0, 0, 1, 1, 2, 4]))
        greeting, closing = (rng.choice(texts) * (rng.random() < 0.85) for texts in (self.greetings, self.closings))
        return f"{greeting}\n\n{' '.join([*talk, question])}\n\n{closing}".strip()


# Development lists get sentences that training never saw.
FOR_TRAINING = Wrapping(GREETINGS[:14], SMALL_TALK[:22], CLOSINGS[:14])
FOR_DEVELOPMENT = Wrapping(GREETINGS[14:], SMALL_TALK[22:], CLOSINGS[14:])


def with_typos(text: str, rng: random.Random) -> str:
    """Drops, swaps, doubles or replaces a letter in one or two words, in any alphabet."""
    for _ in range(rng.randint(1, 2)):
        if words := list(re.finditer(r"[^\W\d_]{5,}", text)):
            word = rng.choice(words)
            i = rng.randrange(word.start() + 1, word.end() - 1)
            one, two = text[i], text[i + 1]
            text = text[:i] + rng.choice([two, two + one, one + one + two, rng.choice(word[0]) + two]) + text[i + 2 :]
    return text


def cipher(rng: random.Random) -> dict[int, int]:
    """A table for str.translate that turns English into a language that no encoder knows."""
    letters = "".join(rng.sample(VOWELS, len(VOWELS)) + rng.sample(CONSONANTS, len(CONSONANTS)))
    return str.maketrans(VOWELS + CONSONANTS + (VOWELS + CONSONANTS).upper(), letters + letters.upper())
