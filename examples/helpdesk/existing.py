"""Stands for an application that has its own collections and reranker, and knows nothing of Match²."""

import argparse
import json
import sys

from connection import connect
from weaviate import WeaviateClient
from weaviate.classes.config import Configure, DataType, Property, ReferenceProperty
from weaviate.classes.query import Rerank


def fill(client: WeaviateClient) -> None:
    """Stores the questions that match2 import --dry-run prints."""
    answers = client.collections.create(
        "Answer",
        properties=[Property(name="body", data_type=DataType.TEXT)],
        vector_config=Configure.Vectors.self_provided(),
    )
    questions = client.collections.create(
        "Question",
        properties=[Property(name="title", data_type=DataType.TEXT)],
        references=[ReferenceProperty(name="bestAnswer", target_collection="Answer")],
        vector_config=Configure.Vectors.self_provided(),
    )
    for row in map(json.loads, sys.stdin):
        if row.get("answer"):
            answer = answers.data.insert({"body": row["answer"]})
            questions.data.insert({"title": row["question"]}, references={"bestAnswer": answer})
    print(f"Stored {len(questions)} questions.")


def ask(client: WeaviateClient) -> None:
    text = "I think this order was paid with a stolen card"
    hits = client.collections.use("Question").query.bm25(text, limit=30, rerank=Rerank(prop="title", query=text))
    print(f"{hits.objects[0].metadata.rerank_score:.2f}  {hits.objects[0].properties['title']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["fill", "ask"])
    action = {"fill": fill, "ask": ask}[parser.parse_args().action]
    with connect() as client:
        action(client)
