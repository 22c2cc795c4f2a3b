"""Runs match2 serve on loopback, with a home of its own, which no installed bundle can change."""

import json
import os
import re
import subprocess
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..data.shortlists import Shortlist
from .wordings import Wordings


class Service:
    def __init__(self, url: str) -> None:
        self._url = url

    def model(self, name: str) -> dict[str, Any]:
        models: dict[str, dict[str, Any]] = {model["name"]: model for model in self._call("/meta")["models"]}
        if name not in models:
            raise ValueError(f"there is no model {name!r}; the models are {', '.join(models)}")
        return models[name]

    def scores(self, model: str, row: Shortlist, wordings: Wordings | None = None) -> list[float]:
        documents = [
            {"question": q, "answer": a, "wordings": (wordings or {}).get(q)}
            for q, a in zip(row.questions, row.answers, strict=True)
        ]
        results = self._call("/v2/rerank", {"model": model, "query": row.query, "documents": documents})["results"]
        return [result["relevance_score"] for result in sorted(results, key=lambda result: result["index"])]

    def _call(self, route: str, body: object = None) -> Any:
        content = json.dumps(body).encode() if body else None
        with urllib.request.urlopen(self._url + route, content, timeout=600) as reply:
            return json.load(reply)


@contextmanager
def serving(match2: Path, home: Path, fetch: str | None = None) -> Iterator[Service]:
    """`fetch` names a model that the service would not fetch by itself."""
    env = os.environ | {"MATCH2_HOME": str(home), "MATCH2_API_KEY": ""}
    if fetch and subprocess.run([str(match2), "fetch", fetch], env=env, check=False).returncode:
        raise OSError(f"match2 could not fetch {fetch}")
    command = [str(match2), "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            said = ""
            for line in process.stderr:
                said += line
                if found := re.search(r"msg=serving url=(\S+)", line):
                    yield Service(found[1])
                    return
            raise OSError(f"match2 serve did not start:\n{said}")
        finally:
            process.terminate()
