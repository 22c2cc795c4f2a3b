"""Answers a new ticket with the answer of its duplicate, or leaves it for a person."""

import argparse

from connection import connect
from weaviate.classes.query import HybridFusion, QueryReference, Rerank
from weaviate.collections import Collection

CANDIDATES = 20


def reply_to(tickets: Collection, subject: str, body: str, min_score: float) -> str | None:
    # This is the search of match2 compare --bodies, with which min_score was chosen.
    hits = tickets.query.hybrid(
        f"{subject}\n{body}".strip(),
        query_properties=["title", "body"],
        alpha=0.5,
        fusion_type=HybridFusion.RANKED,
        limit=CANDIDATES,
        rerank=Rerank(prop="title"),
        return_references=QueryReference(link_on="bestAnswer"),
    ).objects
    if not hits or (hits[0].metadata.rerank_score or 0) < min_score or "bestAnswer" not in hits[0].references:
        return None
    title, answer = hits[0].properties["title"], hits[0].references["bestAnswer"].objects[0].properties["body"]
    return f"This is an automatic reply. We have answered a similar question: {title}\n\n{answer}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subject")
    parser.add_argument("body", nargs="?", default="")
    parser.add_argument("--min-score", type=float, required=True, help="as chosen by match2 compare")
    parser.add_argument("--collection", default="Ticket")
    args = parser.parse_args()
    with connect() as client:
        reply = reply_to(client.collections.use(args.collection), args.subject, args.body, args.min_score)
    print(reply or "Left for a person.")
