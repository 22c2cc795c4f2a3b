"""Stores the sample as a forum would, in two collections that know nothing of Match²."""

import json
from pathlib import Path

from connection import connect
from weaviate import WeaviateClient
from weaviate.classes.config import Configure, DataType, Property, ReferenceProperty

SAMPLE = Path(__file__).parent / "sample" / "tickets.jsonl"
# Every thread starts with a popular reply that answers nothing.
BUMP = {"text": "Bump, same here", "accepted": False, "likes": 5}


def create_collections(client: WeaviateClient) -> None:
    client.collections.create(
        "Reply",
        properties=[
            Property(name="text", data_type=DataType.TEXT),
            Property(name="accepted", data_type=DataType.BOOL),
            Property(name="likes", data_type=DataType.INT),
        ],
        vector_config=Configure.Vectors.self_provided(),
    )
    client.collections.create(
        "Post",
        properties=[Property(name="title", data_type=DataType.TEXT), Property(name="body", data_type=DataType.TEXT)],
        references=[ReferenceProperty(name="replies", target_collection="Reply")],
        vector_config=Configure.Vectors.self_provided(),
    )


def store_sample(client: WeaviateClient) -> None:
    posts, replies = client.collections.use("Post"), client.collections.use("Reply")
    for ticket in map(json.loads, SAMPLE.read_text(encoding="utf-8").splitlines()):
        thread = [BUMP] + [
            {"text": comment["body"], "accepted": True, "likes": 2}
            for comment in ticket["comments"]
            if comment["public"] and comment["author_id"] != ticket["requester_id"]
        ]
        posts.data.insert(
            {"title": ticket["subject"], "body": ticket["description"]},
            references={"replies": [replies.data.insert(reply) for reply in thread]},
        )
    print(f"Stored {len(posts)} posts and {len(replies)} replies.")


if __name__ == "__main__":
    with connect() as client:
        if client.collections.exists("Post") or client.collections.exists("Reply"):
            raise SystemExit("This Weaviate already has a collection Post or Reply; nothing was stored.")
        create_collections(client)
        store_sample(client)
