import pytest

from match2_train.split.boilerplate import BOILERPLATE, without


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("AW: Re[2]: FWD: [EXT] It jams", "It jams"),
        ("[Shop] Step 3: it jams", "it jams"),
        ("Re: (no subject)\r\nDear support team,\r\n\r\nIt jams. Thanks in advance!", "It jams."),
        ("Hello, I hope you are well. It jams\n\nKind regards,\nAccounts\nSent from my phone", "It jams"),
        ("Good morning", ""),
        ("Please help!", ""),
        ("Hi Accounts,", ""),
        ("[#4711] [Bug] Error 42: cannot save", "Error 42: cannot save"),
        ("Order\nThanks.\nBut the refund has not come.", "Order\nThanks.\nBut the refund has not come."),
    ],
)
def test_what_says_nothing_is_left_out(text, left):
    assert without(BOILERPLATE, text) == left


@pytest.mark.parametrize(
    "text",
    [
        "Hello world in C?",
        "How to say thank you",
        "Python: sort a list",
        "Why does a[0] fail?",
        "Help with taxes",
        "High CPU",
        "[WinError 10061]",
        "[Cannot log in to my account]",
        "Request 2-factor reset",
        "Mails are not sent from my phone",
        "x\nThanks" + "\r\n" * 500 + "Is it fixed?",
    ],
)
def test_a_question_that_resembles_it_stays_whole(text):
    assert without(BOILERPLATE, text) == text
