"""Answers a new ticket with the answer of its duplicate, or leaves it for a person."""

import argparse
from urllib.parse import urlencode

from connection import connect
from weaviate.classes.query import HybridFusion, QueryReference, Rerank
from weaviate.collections import Collection

CANDIDATES = 20
# The threshold holds for the collection's own model, so the bot takes no part in an experiment.
NO_EXPERIMENT = {"X-Match2-Experiment": "off"}


def reply_to(tickets: Collection, subject: str, body: str, min_score: float) -> str | None:
    # This is the search of match2 compare --bodies, with which min_score was chosen.
    text = f"{subject}\n{body}".strip()
    alpha, fusion = (0.5, HybridFusion.RANKED) if "\n" in text else (0.75, HybridFusion.RELATIVE_SCORE)
    hits = tickets.query.hybrid(
        text,
        query_properties=["title", "body", "alsoAsked"],
        alpha=alpha,
        fusion_type=fusion,
        limit=CANDIDATES,
        rerank=Rerank(prop="title." + urlencode({"topN": CANDIDATES, "minScore": 0})),
        return_references=QueryReference(link_on="bestAnswer"),
    ).objects
    for hit in hits:
        answers = hit.references.get("bestAnswer")
        # The score is -1 if reranking failed and the search's order was kept.
        if answers and answers.objects and (hit.metadata.rerank_score or 0) >= min_score:
            title, answer = hit.properties["title"], answers.objects[0].properties["body"]
            return f"This is an automatic reply. We have answered a similar question: {title}\n\n{answer}"
    return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subject")
    parser.add_argument("body", nargs="?", default="")
    parser.add_argument("--min-score", type=float, required=True, help="as chosen by match2 compare")
    parser.add_argument("--collection", default="Ticket")
    args = parser.parse_args()
    with connect(NO_EXPERIMENT) as client:
        reply = reply_to(client.collections.use(args.collection), args.subject, args.body, args.min_score)
    print(reply or "Left for a person.")
