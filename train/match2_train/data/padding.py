"""Buries a question in the small talk with which tickets start. The sentences are model-written."""

import random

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
# Development lists get sentences that training never saw.
FOR_TRAINING, FOR_DEVELOPMENT = SMALL_TALK[:22], SMALL_TALK[22:]


def padded(question: str, small_talk: tuple[str, ...], rng: random.Random) -> str:
    *before, after = rng.sample(small_talk, rng.randint(3, 9))
    return " ".join([*before, question, *[after] * rng.randint(0, 1)])
