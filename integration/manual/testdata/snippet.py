"""Runs a snippet of the manual that ends in a search, and prints the ids and scores that it gets."""

import ast
import json
import sys

import weaviate
from weaviate.classes.query import Rerank

port, grpc_port, snippet = sys.argv[1:]
*setup, search = ast.parse(snippet).body
# The checks at start include asking PyPI for the newest client.
with weaviate.connect_to_local("127.0.0.1", int(port), int(grpc_port), skip_init_checks=True) as client:
    names = {"client": client, "questions": client.collections.use("Question"), "Rerank": Rerank}
    exec(compile(ast.Module(setup, []), "snippet", "exec"), names)
    found = eval(ast.unparse(search.value), names)
    print(json.dumps([{"id": str(hit.uuid), "score": hit.metadata.rerank_score} for hit in found.objects]))
