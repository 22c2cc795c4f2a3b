"""Prints the ids and scores that Weaviate's official client gets over gRPC."""

import json
import sys

import weaviate
from weaviate.classes.query import Rerank

port, grpc_port, collection, query = sys.argv[1:]
# The checks at start include asking PyPI for the newest client.
with weaviate.connect_to_local("127.0.0.1", int(port), int(grpc_port), skip_init_checks=True) as client:
    found = client.collections.use(collection).query.hybrid(query, limit=50, rerank=Rerank(prop="title"))
    print(json.dumps([{"id": str(hit.uuid), "score": hit.metadata.rerank_score} for hit in found.objects]))
