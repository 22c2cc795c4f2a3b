"""Prints the scores that Weaviate's official client gets with arguments after the property."""

import json
import sys
from urllib.parse import urlencode

import weaviate
from weaviate.classes.query import Rerank

address, grpc_address, name, query = sys.argv[1:]
port, grpc_port = (int(text.rpartition(":")[2]) for text in (address, grpc_address))
# The checks at start include asking PyPI for the newest client.
with weaviate.connect_to_local("127.0.0.1", port, grpc_port, skip_init_checks=True) as client:

    def search(**arguments):
        prop = "title." + urlencode(arguments, doseq=True) if arguments else "title"
        posts = client.collections.use(name)
        return posts.query.bm25("job commit", rerank=Rerank(prop=prop, query=query)).objects

    plain = search()
    found = {
        "plain": plain,
        "topN": search(topN=1),
        "minScore": search(minScore=(plain[1].metadata.rerank_score + plain[2].metadata.rerank_score) / 2),
        "model": search(model="cosine", topN=2, experimentKey="ann@example.org"),
        "exclude": search(exclude=[plain[0].uuid]),
    }
    print(json.dumps({key: [hit.metadata.rerank_score for hit in hits] for key, hits in found.items()}))
