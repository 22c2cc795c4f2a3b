"""Connects to the Weaviate that the match2 commands use."""

import os
from urllib.parse import urlsplit

import weaviate
from weaviate.exceptions import WeaviateConnectionError, WeaviateStartUpError

URL = os.environ.get("MATCH2_WEAVIATE_URL", "http://127.0.0.1:8080")


def connect(headers: dict[str, str] | None = None) -> weaviate.WeaviateClient:
    url = urlsplit(URL)
    try:
        return weaviate.connect_to_local(
            host=url.hostname or "127.0.0.1",
            port=url.port or 80,
            grpc_port=int(os.environ.get("GRPC_PORT", "50051")),
            headers=headers,
            skip_init_checks=True,  # They would ask the package index for the client's latest version.
        )
    except (WeaviateConnectionError, WeaviateStartUpError):
        raise SystemExit(f"No Weaviate answers at {URL}; run ./servers start.") from None
