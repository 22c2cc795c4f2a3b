"""Sends simulated visitors to the application, to rehearse an experiment. Their clicks are no evidence of anything.

Each types the subject of one labelled ticket, and opens the first suggestion if it is that ticket's duplicate.
"""

import argparse
import csv
import itertools
from pathlib import Path

import httpx


def visit(app: httpx.Client, visitor: str, ticket: dict[str, str]) -> bool:
    """Returns whether the visitor clicked."""
    app.cookies.set("visitor", visitor)
    reply = app.post("/suggest", data={"text": ticket["subject"]}).raise_for_status().json()
    if not reply["suggestions"] or reply["suggestions"][0]["ticket"] != ticket["duplicate_of"]:
        return False
    app.post("/click", data={"queryId": reply["queryId"], "uuid": reply["suggestions"][0]["uuid"]}).raise_for_status()
    return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tickets", type=Path, help="a CSV file with the columns subject and duplicate_of")
    parser.add_argument("--visitors", type=int, default=1120)
    parser.add_argument("--url", default="http://127.0.0.1:8000")
    args = parser.parse_args()
    with args.tickets.open(encoding="utf-8-sig", newline="") as file:
        tickets = itertools.islice(itertools.cycle(list(csv.DictReader(file))), args.visitors)
    with httpx.Client(base_url=args.url, timeout=60, trust_env=False) as app:
        clicked = [visit(app, f"visitor-{number}", ticket) for number, ticket in enumerate(tickets)]
    print(f"{len(clicked)} simulated visitors came, and {sum(clicked)} clicked.")
