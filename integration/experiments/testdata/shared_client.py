"""Sends each user's query from a thread, through one official client, and prints the scores by query id."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import weaviate
from weaviate.classes.query import Rerank

port, grpc_port, *users = sys.argv[1:]
# The checks at start include asking PyPI for the newest client.
with weaviate.connect_to_local("127.0.0.1", int(port), int(grpc_port), skip_init_checks=True) as client:
    questions = client.collections.use("Question")

    def ask(user: str) -> tuple[str, list[float | None]]:
        query_id = "query of " + user
        prop = "title." + urlencode({"experimentKey": user, "queryId": query_id})
        found = questions.query.bm25("running job", rerank=Rerank(prop=prop, query="keep a job running after logout"))
        return query_id, [hit.metadata.rerank_score for hit in found.objects]

    with ThreadPoolExecutor(4) as threads:
        print(json.dumps(dict(threads.map(ask, users))))
