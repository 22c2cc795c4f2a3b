"""Prints the scores that Cohere's and LangChain's own clients get from match2 serve, by document."""

import json
import sys

import cohere
from langchain_cohere import CohereRerank
from langchain_core.documents import Document

url, query, written = sys.argv[1:]
objects = json.loads(written)
questions = [item["question"] for item in objects]
model = "rerank-v3.5"
v1, v2 = cohere.Client("key", base_url=url), cohere.ClientV2("key", base_url=url)
langchain = CohereRerank(model=model, cohere_api_key="key", base_url=url, top_n=len(objects))

returned = v1.rerank(query=query, documents=[{"text": text} for text in questions], return_documents=True).results
by_fields = v1.rerank(model=model, query=query, documents=objects, rank_fields=["question", "answer"]).results
strings = v2.rerank(model=model, query=query, documents=questions).results
compressed = langchain.compress_documents([Document(text) for text in questions], query)
scores = {
    "questions": {
        "Cohere v1": {result.document.text: result.relevance_score for result in returned},
        "Cohere v2": {questions[result.index]: result.relevance_score for result in strings},
        "LangChain": {document.page_content: document.metadata["relevance_score"] for document in compressed},
    },
    "answers": {
        "Cohere v1": {questions[result.index]: result.relevance_score for result in by_fields},
        "LangChain": {questions[hit["index"]]: hit["relevance_score"] for hit in langchain.rerank(objects, query)},
    },
}
print(json.dumps(scores))
