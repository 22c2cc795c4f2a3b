"""A help desk's form, which suggests similar questions while someone types and records which ones they open."""

import argparse
import threading
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from uuid import UUID, uuid4

from connection import connect
from flask import Flask, Response, abort, request
from weaviate.classes.query import QueryReference, Rerank
from weaviate.collections import Collection
from weaviate.exceptions import WeaviateBaseError

CANDIDATES = 20
SUGGESTIONS = 3


def similar(questions: Collection, text: str, visitor: str, query_id: str) -> list[dict[str, Any]]:
    # Without an experiment, prop="title" is enough.
    experiment = urlencode({"experimentKey": visitor, "queryId": query_id})
    reply = questions.query.hybrid(
        text,
        query_properties=["title"],
        limit=CANDIDATES,
        rerank=Rerank(prop="title." + experiment),
        return_references=QueryReference(link_on="bestAnswer"),
    )
    return [suggestion(hit) for hit in reply.objects[:SUGGESTIONS]]


def suggestion(hit: Any) -> dict[str, Any]:
    answers = hit.references["bestAnswer"].objects if "bestAnswer" in hit.references else []
    return {
        "uuid": hit.uuid,
        "ticket": hit.properties["sourceId"],
        "title": hit.properties["title"],
        "url": hit.properties.get("url"),
        "answer": answers[0].properties["body"] if answers else None,
    }


def create_app(questions: Collection, clicks: Path) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 16 * 1024
    writing = threading.Lock()

    @app.get("/")
    def page() -> Response:
        response = app.send_static_file("index.html")
        response.headers["Content-Security-Policy"] = "default-src 'self'"
        if "visitor" not in request.cookies:
            response.set_cookie("visitor", str(uuid4()), max_age=90 * 24 * 3600, httponly=True, samesite="Lax")
        return response

    @app.post("/suggest")  # A GET would put what people type into access logs.
    def suggest() -> dict[str, Any]:
        text, query_id = request.form["text"].strip(), str(uuid4())
        visitor = request.cookies.get("visitor", query_id)
        return {"queryId": query_id, "suggestions": similar(questions, text, visitor, query_id) if text else []}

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

    @app.errorhandler(WeaviateBaseError)
    def unavailable(error: WeaviateBaseError) -> tuple[str, int]:
        app.logger.error("%s", error)
        return "The search failed; the application's log has the cause.\n", 503

    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--collection", default="Question")
    parser.add_argument("--clicks", type=Path, default="clicks.csv")
    args = parser.parse_args()
    with connect() as client:  # One client serves every visitor.
        print(f"Open http://127.0.0.1:{args.port} and type a question.", flush=True)
        create_app(client.collections.use(args.collection), args.clicks).run(port=args.port)
