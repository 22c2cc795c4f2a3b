"""A help desk's form, which suggests answered questions while someone types and records which ones they open."""

import argparse
import threading
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import httpx
from connection import URL, connect
from flask import Flask, Response, abort, request

SUGGESTIONS = 3

# The Python client reranks too, as in reply.py, but only GraphQL returns the passage.
QUERY = """query($text: String, $visitor: String, $queryId: String) { Get {
  hits: %(questions)s(hybrid: {query: $text}, limit: 20) {
    title sourceId %(url)s
    bestAnswer { ... on %(answers)s { body } }
    _additional { id rerank(experimentKey: $visitor, queryId: $queryId) { score model passage } }
  }
} }"""


class Archive:
    def __init__(self, collection: str) -> None:
        with connect() as client:
            config = client.collections.use(collection).config.get()
            models = client.get_meta()["modules"]["reranker-match2"]["models"]
        self.query = QUERY % {
            "questions": config.name,
            "answers": next(link.target_collections[0] for link in config.references if link.name == "bestAnswer"),
            "url": "url" if any(field.name == "url" for field in config.properties) else "",
        }
        self.thresholds = {model["name"]: model["threshold"] for model in models}
        self.weaviate = httpx.Client(base_url=URL, timeout=30, trust_env=False)

    def similar(self, text: str, visitor: str, query_id: UUID) -> list[dict[str, Any]]:
        variables = {"text": text, "visitor": visitor, "queryId": str(query_id)}
        response = self.weaviate.post("/v1/graphql", json={"query": self.query, "variables": variables})
        reply = response.raise_for_status().json()
        if reply.get("errors"):
            raise httpx.HTTPError(reply["errors"][0]["message"])
        return [self.suggestion(hit) for hit in reply["data"]["Get"]["hits"] if hit["bestAnswer"]][:SUGGESTIONS]

    def suggestion(self, hit: dict[str, Any]) -> dict[str, Any]:
        rerank = hit["_additional"]["rerank"][0]
        return {
            "uuid": hit["_additional"]["id"],
            "ticket": hit["sourceId"],
            "title": hit["title"],
            "url": hit.get("url"),
            "answer": hit["bestAnswer"][0]["body"],
            "passage": rerank["passage"],
            # A result in the search's own order has no model, and is never sure.
            "sure": rerank["score"] >= self.thresholds.get(rerank["model"], 1),
        }


def create_app(archive: Archive, clicks: Path) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 16 * 1024
    writing = threading.Lock()
    clicks.touch()  # match2 report needs the file before the first click too.

    @app.get("/")
    def page() -> Response:
        response = app.send_static_file("index.html")
        response.headers["Content-Security-Policy"] = "default-src 'self'"
        if "visitor" not in request.cookies:
            response.set_cookie("visitor", str(uuid4()), max_age=90 * 24 * 3600, httponly=True, samesite="Lax")
        return response

    @app.post("/suggest")  # A GET would put what people type into access logs.
    def suggest() -> dict[str, Any]:
        # The page gives one id to all the searches for one question, so that a report counts it once.
        text, query_id = request.form["text"].strip(), request.form.get("queryId", uuid4(), type=UUID)
        visitor = request.cookies.get("visitor", str(query_id))
        return {"queryId": query_id, "suggestions": archive.similar(text, visitor, query_id) if text else []}

    @app.post("/click")
    def click() -> tuple[str, int]:
        # Only UUIDs are written, so the file is safe to open in a spreadsheet.
        query_id, result_id = request.form.get("queryId", type=UUID), request.form.get("uuid", type=UUID)
        if not query_id or not result_id:
            abort(400, "queryId and uuid must be UUIDs.")
        with writing, clicks.open("a") as file:
            if file.tell() == 0:
                file.write("query_id,result_id\n")
            file.write(f"{query_id},{result_id}\n")
        return "", 204

    @app.errorhandler(httpx.HTTPError)
    def unavailable(error: httpx.HTTPError) -> tuple[str, int]:
        app.logger.error("%s", error)
        return "The search failed; the application's log has the cause.\n", 503

    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--collection", default="Question")
    parser.add_argument("--clicks", type=Path, default="clicks.csv")
    args = parser.parse_args()
    app = create_app(Archive(args.collection), args.clicks)
    print(f"Open http://127.0.0.1:{args.port} and type a question.", flush=True)
    app.run(port=args.port)
