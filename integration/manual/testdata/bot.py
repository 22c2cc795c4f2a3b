"""Gives the example's bot every new ticket of the sample, and prints how many replies it sent and got right."""

import csv
import importlib
import json
import sys
from pathlib import Path

example, min_score = Path(sys.argv[1]), float(sys.argv[2])
sys.path.insert(0, str(example))
bot = importlib.import_module("reply")

archive = map(json.loads, (example / "sample/tickets.jsonl").read_text().splitlines())
subjects = {str(ticket["id"]): ticket["subject"] for ticket in archive}
sent = right = 0
with bot.connect(bot.NO_EXPERIMENT) as client:
    for ticket in csv.DictReader((example / "sample/new-tickets.csv").read_text().splitlines()):
        if reply := bot.reply_to(
            client.collections.use("Question"), ticket["subject"], ticket["description"], min_score
        ):
            sent += 1
            right += reply.splitlines()[0].partition(": ")[2] == subjects.get(ticket["duplicate_of"])
print([sent, right])
